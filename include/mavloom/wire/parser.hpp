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

/// A break in the stream. Each kind does all that the one before it does.
enum class Gap : std::uint8_t {
  /// A datagram ended. Lets out unknown frames that end exactly there. Keeps a half frame, which
  /// the next datagram may complete.
  datagram,
  /// The line has been quiet. Gives up a half frame if a whole valid frame waits behind it.
  silence,
  /// Nothing follows. What cannot be delivered is skipped, and the parser is ready for a new
  /// stream.
  end,
};

struct ParserCounters {
  std::uint64_t frames = 0;  ///< Delivered, the unknown ones included.
  std::uint64_t unknown_frames = 0;
  std::uint64_t skipped_bytes = 0;  ///< Noise and damaged frames.
  std::uint64_t bad_checksums = 0;
  std::uint64_t bad_flags = 0;
  /// Frames dropped as one of `Parser::differences()`. They count as nothing else.
  std::uint64_t dialect_mismatches = 0;
  /// A long stretch counts again after each `max_frame_size` bytes, so endless noise has a rate.
  std::uint64_t damaged_stretches = 0;

  /// The count behind "parse errors a second".
  constexpr std::uint64_t errors() const { return damaged_stretches; }

  friend constexpr bool operator==(const ParserCounters&, const ParserCounters&) = default;
};

/// A known id whose sender probably has another definition of it.
struct DialectDifference {
  MessageId id = 0;
  std::uint8_t our_extra = 0;
  std::uint8_t their_extra = 0;
  std::uint64_t count = 0;

  friend constexpr bool operator==(const DialectDifference&, const DialectDifference&) = default;
};

/// Finds the frames in one byte stream: the same ones however the stream is cut into blocks, and
/// every intact one after damage. It needs no heap. `table` must outlive it.
///
/// A frame is valid until `on_frame` returns, which must not feed, pause or destroy the parser. A
/// frame with an unknown id has no `spec()`: it only looks like a frame, so learn nothing from it.
class Parser {
 public:
  /// How often an id must fail with the same implied CRC_EXTRA to be a difference.
  static constexpr std::uint64_t difference_threshold = 3;
  /// Differences past this many count as bad checksums.
  static constexpr std::size_t max_differences = 16;

  class MismatchListener {
   public:
    /// A frame that is dropped as one of `differences()`, in its place among the others. It has no
    /// `spec()`, and the rules of `on_frame` hold.
    virtual void on_mismatch(Frame frame) = 0;

   protected:
    ~MismatchListener() = default;
  };

  explicit Parser(const MessageTable& table, ChecksumPath path = fastest_checksum_path());

  /// Null for none.
  void set_mismatch_listener(MismatchListener* listener) { mismatch_listener_ = listener; }

  template <std::invocable<Frame> OnFrame>
  void feed(Bytes block, OnFrame&& on_frame) {
    if (block.empty()) return;
    silenced_ = false;
    if (block.size() < missing_) {
      missing_ -= block.size();
      for (const std::uint8_t byte : block) held_[size_++] = byte;
      return;
    }
    Batch batch;
    Input input{block};
    do {
      const std::size_t count = take(input, batch);
      if (count == 0) return;
      for (std::size_t i = 0; i < count; ++i) on_frame(batch[i]);
    } while (input.used != block.size() || cursor_ != size_);
  }

  template <std::invocable<Frame> OnFrame>
  void pause(Gap gap, OnFrame&& on_frame) {
    if (gap == Gap::datagram && in_sync_ && cursor_ == size_) return;
    while (const std::optional<Frame> frame = take_at(gap)) on_frame(*frame);
  }

  /// Whether `pause(Gap::silence)` could change anything. Only then need a driver arm its timer.
  bool waiting() const;

  const ParserCounters& counters() const { return counters_; }

  /// In the order in which they reached `difference_threshold`.
  std::span<const DialectDifference> differences() const { return {suspects_.data(), confirmed_}; }

 private:
  using Batch = std::array<Frame, 64>;
  enum class Answer : std::uint8_t { no, yes, not_yet };

  struct Input {
    Bytes block;
    std::size_t used = 0;
  };

  std::size_t take(Input& input, Batch& batch);
  std::size_t take_run(Input& input, Batch& batch);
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
  std::uint8_t confirmed_ = 0;  // Suspects below this index are differences.

  // Positions in held_. The next frame should start at cursor_. No frame that overlaps it starts
  // before probe_, which begins inside the frame last delivered.
  std::size_t probe_ = 0;
  std::size_t cursor_ = 0;
  std::size_t size_ = 0;
  std::size_t missing_ = 0;  // Fewer bytes than this decide nothing, and fit in held_.

  std::size_t stretch_ = 0;      // Bytes skipped since sync was lost, modulo max_frame_size.
  std::size_t failed_rest_ = 0;  // Bytes left of the frame last counted as bad.

  ParserCounters counters_;
  std::array<DialectDifference, max_differences> suspects_{};
  // A decision needs two overlapping frames at most; the rest saves moving them.
  std::array<std::uint8_t, 2 * max_frame_size + 144> held_{};
};

}  // namespace mavloom::wire
