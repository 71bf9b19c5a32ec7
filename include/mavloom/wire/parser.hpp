#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "mavloom/wire/checksum.hpp"
#include "mavloom/wire/frame.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::wire {

struct Routines;

/// A break in the byte stream, for `Parser::pause`. Each kind also has the effects of those listed
/// before it.
enum class Gap : std::uint8_t {
  /// A datagram ended. Frames with unknown ids that end exactly there are delivered. A partial
  /// frame is kept, as the next datagram may complete it.
  datagram,
  /// The line has been quiet. A partial frame is dropped if a whole valid frame waits behind it.
  silence,
  /// Nothing follows. What cannot be delivered is skipped, and the parser is ready for a new
  /// stream.
  end,
};

struct ParserCounters {
  std::uint64_t frames = 0;  ///< Frames delivered, including those with unknown ids.
  std::uint64_t unknown_frames = 0;
  std::uint64_t skipped_bytes = 0;  ///< Noise and damaged frames.
  std::uint64_t bad_checksums = 0;
  std::uint64_t bad_flags = 0;
  /// Frames dropped because of one of `Parser::differences()`. No other counter includes them.
  std::uint64_t dialect_mismatches = 0;
  /// Runs of skipped bytes. A long run counts again after each `max_frame_size` bytes, so that
  /// continuous noise keeps raising the count.
  std::uint64_t damaged_stretches = 0;

  /// The number that is reported as parse errors.
  constexpr std::uint64_t errors() const { return damaged_stretches; }

  friend constexpr bool operator==(const ParserCounters&, const ParserCounters&) = default;
};

/// A known message that its sender probably defines differently: its frames keep failing their
/// checksum in a way that another CRC_EXTRA, `their_extra`, explains.
struct DialectDifference {
  MessageId id = 0;
  std::uint8_t our_extra = 0;
  std::uint8_t their_extra = 0;
  std::uint64_t count = 0;

  friend constexpr bool operator==(const DialectDifference&, const DialectDifference&) = default;
};

/// Finds the frames in one byte stream. It finds the same frames however the stream is cut into
/// blocks, and every intact frame after damage. It needs no heap. `table` must outlive it.
///
/// A frame is valid until `on_frame` returns, which must not feed, pause or destroy the parser. A
/// frame with an unknown id has no `spec()`. Its checksum could not be checked, so it may be noise:
/// do not learn routes or senders from it.
class Parser {
 public:
  /// How often an id must fail with the same implied CRC_EXTRA to be a difference.
  static constexpr std::uint64_t difference_threshold = 3;
  /// How many differences are tracked. The frames of any further one count as bad checksums.
  static constexpr std::size_t max_differences = 16;

  class MismatchListener {
   public:
    /// Receives each frame that is dropped because of one of `differences()`, in stream order with
    /// the delivered frames. It has no `spec()`, and the rules of `on_frame` apply.
    virtual void on_mismatch(Frame frame) = 0;

   protected:
    ~MismatchListener() = default;
  };

  explicit Parser(const MessageTable& table, ChecksumPath path = fastest_checksum_path());

  /// `listener` must stay alive while it is set. Null removes it.
  void set_mismatch_listener(MismatchListener* listener) { mismatch_listener_ = listener; }

  /// Parses the next bytes of the stream, and calls `on_frame` for each frame that they complete.
  template <std::invocable<Frame> OnFrame>
  void feed(Bytes block, OnFrame&& on_frame) {
    if (block.empty()) return;
    silenced_ = false;
    if (size_ + block.size() < awaited_) return append(block);
    Batch batch;
    Input input{block};
    do {
      const std::size_t count = take(input, batch);
      if (count == 0) return;
      for (std::size_t i = 0; i < count; ++i) on_frame(batch[i]);
    } while (input.used != block.size() || awaited_ <= size_);
  }

  /// Reports a break in the stream, and calls `on_frame` for each frame that this releases.
  template <std::invocable<Frame> OnFrame>
  void pause(Gap gap, OnFrame&& on_frame) {
    if (gap == Gap::datagram && in_sync_ && cursor_ == size_) return;
    while (const std::optional<Frame> frame = take_at(gap)) on_frame(*frame);
  }

  /// Whether `pause(Gap::silence)` could change anything. A driver needs a silence timer only while
  /// this is true.
  bool waiting() const;

  const ParserCounters& counters() const { return counters_; }

  /// The differences found so far, in the order in which they reached `difference_threshold`.
  std::span<const DialectDifference> differences() const { return {suspects_.data(), confirmed_}; }

 private:
  using Batch = std::array<Frame, 64>;
  enum class Answer : std::uint8_t { no, yes, not_yet };

  struct Input {
    Bytes block;
    std::size_t used = 0;
  };

  // Adds `block` to held_, which must have room. A single byte, as a UART gives, costs no call.
  // GCC turns a memcpy of bounded size into a slow `rep movs`, but leaves a memmove alone.
  void append(Bytes block) {
    std::uint8_t* const end = held_.data() + size_;
    size_ += block.size();
    if (block.size() == 1) {
      *end = block[0];
    } else {
      std::memmove(end, block.data(), block.size());
    }
  }

  std::size_t take(Input& input, Batch& batch);
  std::size_t take_in_place(Input& input, Batch& batch);
  std::size_t take_held(Batch& batch);
  std::size_t size_to_await() const;
  std::optional<Frame> take_at(Gap gap);
  std::size_t hold(Bytes block);

  std::optional<Frame> next_held(std::optional<Gap> gap);
  FrameCheck check_held(std::size_t at) const;
  bool worth_waiting_for(std::size_t at, std::optional<Gap> gap) const;
  bool valid_frame_follows(std::size_t at) const;
  bool whole_frames_fill_the_rest() const;
  Answer looks_framed(const FrameCheck& check, std::optional<Gap> gap) const;
  Answer find_overlapping(std::size_t end, std::optional<Gap> gap);

  Frame deliver(const FrameCheck& check);
  void step_over(std::size_t size);
  void regain_sync();
  void skip_to(std::size_t at, const FrameCheck& failed);
  void drop_mismatch(const FrameCheck& check);
  bool is_confirmed_difference(const MessageSpec& spec, std::uint8_t their_extra);

  const MessageTable* table_;
  const Routines* routines_;
  MismatchListener* mismatch_listener_ = nullptr;
  bool in_sync_ = true;
  bool silenced_ = false;
  std::uint8_t confirmed_ = 0;  // The first this many of suspects_ are confirmed differences.

  // These three are positions in held_. The next frame is expected at cursor_, and size_ is the end
  // of the data. The search for a frame that overlaps the expected one resumes at probe_, which
  // starts inside the frame last delivered.
  std::size_t probe_ = 0;
  std::size_t cursor_ = 0;
  std::size_t size_ = 0;
  // Nothing can be decided while size_ is below this, so until then `feed` only appends to held_.
  // It never exceeds the size of held_.
  std::size_t awaited_ = 0;

  std::size_t stretch_ = 0;      // Bytes skipped since sync was lost, modulo max_frame_size.
  std::size_t failed_rest_ = 0;  // Bytes left of the frame last counted as bad.

  ParserCounters counters_;
  std::array<DialectDifference, max_differences> suspects_{};
  // A decision needs at most two overlapping frames. The 144 spare bytes let the content be moved
  // to the front less often.
  std::array<std::uint8_t, 2 * max_frame_size + 144> held_{};
};

}  // namespace mavloom::wire
