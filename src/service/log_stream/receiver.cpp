// The receiver asks for a log each second until its first message comes. A stream whose beginning
// it missed has no header and is useless, so it stops that stream and asks again.
//
// In PX4's ULog stream, only some messages are acked and repeated. After a loss, the receiver skips
// to the next record that begins, and inserts a dropout record. ArduPilot's remote log has numbered
// blocks: the receiver acks each, nacks the gaps, and delivers them in order.

#include "mavloom/service/log_stream/receiver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/logging_ack.hpp"
#include "mavloom/messages/logging_data.hpp"
#include "mavloom/messages/logging_data_acked.hpp"
#include "mavloom/messages/remote_log_block_status.hpp"
#include "mavloom/messages/remote_log_data_block.hpp"
#include "mavloom/service/host.hpp"
#include "service/log_stream/ulog_chunk.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

// This base does what both protocols share: it asks for a log, ends one that it did not see begin,
// and notices silence.
class detail::LogReception : public Service {
 public:
  LogReception(Host& host, const std::vector<wire::MessageId>& wanted, const Peer& vehicle,
               LogStreamHandlers handlers)
      : Service(host, wanted), vehicle_(vehicle), handlers_(std::move(handlers)) {}

  void start() {
    if (!host().check_peer(vehicle_)) return refuse();
    if (std::exchange(is_wanted_, true)) return;
    asking_since_ = now();
    stray_since_.reset();
    reschedule();
  }

  void stop() {
    if (!std::exchange(is_wanted_, false)) return;
    end();
  }

  void send_stop() {
    if (is_wanted_) request(false);
  }

  bool is_receiving() const { return is_receiving_; }
  std::uint64_t lost() const { return lost_; }

 protected:
  virtual void request(bool is_on) = 0;
  virtual void take(wire::Frame frame) = 0;

  /// A likely reason why no log comes, to append to a message.
  virtual std::string reason_for_silence() const = 0;

  /// Forgets the log, and returns how many of its messages are given up.
  virtual std::uint64_t clear() = 0;

  /// Whether the current frame belongs to our log. If it is a log's first, that log begins.
  bool admit(bool is_first) {
    last_heard_ = now();
    if (is_receiving_) return true;
    if (is_wanted_ && is_first && now() >= settled_at_) {
      is_receiving_ = true;
      if (handlers_.on_begin) handlers_.on_begin();
      return is_receiving_;
    }
    // A log's first message is repeated until it is acked. If it does not come soon, this stream
    // began without us, and must be stopped.
    if (!stray_since_) stray_since_ = now();
    if (now() >= settled_at_ && (!is_wanted_ || now() - *stray_since_ > 2 * request_period)) end();
    return false;
  }

  void deliver(wire::Bytes bytes) const {
    if (is_receiving_ && handlers_.on_data && !bytes.empty()) handlers_.on_data(bytes);
  }

  void restart(std::string_view why) {
    asking_since_ = now();
    end();
    if (handlers_.on_trouble) handlers_.on_trouble(why);
  }

  template <class Message>
  void tell(const Message& message) {
    send(vehicle_.channel, addressed(message, vehicle_));
  }

  void count_lost(std::uint64_t messages) { lost_ += messages; }

 private:
  static constexpr Duration request_period = std::chrono::seconds(1);

  // The refusal is reported only once, since the handler may call `start` again.
  void refuse() {
    if (!std::exchange(has_refused_, true) && handlers_.on_trouble)
      handlers_.on_trouble(host().check_peer(vehicle_).message);
  }

  // After a stop, a pause lets messages that are under way arrive, so that they are not taken for
  // part of the next log.
  void end() {
    request(false);
    settled_at_ = next_request_ = now() + request_period;
    stray_since_.reset();
    lost_ += clear();
    if (std::exchange(is_receiving_, false) && handlers_.on_end) handlers_.on_end();
  }

  void on_frame(wire::Frame frame, const Peer& from) final {
    // ArduPilot is asked as component 1, and sends its blocks as component 155.
    const bool is_block = frame.is<msg::RemoteLogDataBlock>();
    const wire::Address sender =
        is_block ? wire::Address{vehicle_.address.system, 0} : vehicle_.address;
    if (is_part_of(sender, from.address) && host().check_peer(vehicle_)) take(frame);
  }

  Instant deadline() const final {
    if (!is_wanted_) return never;
    return is_receiving_ ? last_heard_ + LogStreamReceiver::silence_limit : next_request_;
  }

  void on_deadline() final {
    if (is_receiving_) return restart("the vehicle stopped sending its log");
    request(true);
    next_request_ = now() + request_period;
    if (!asking_since_ || now() - *asking_since_ < LogStreamReceiver::silence_limit) return;
    asking_since_.reset();
    if (handlers_.on_trouble)
      handlers_.on_trouble("the vehicle does not send its log" + reason_for_silence());
  }

  Peer vehicle_;
  LogStreamHandlers handlers_;
  bool is_wanted_ = false;
  bool is_receiving_ = false;
  bool has_refused_ = false;
  Instant next_request_{};
  Instant settled_at_{};
  Instant last_heard_{};
  std::optional<Instant> asking_since_;
  std::optional<Instant> stray_since_;
  std::uint64_t lost_ = 0;
};

namespace {

class UlogReception final : public detail::LogReception {
 public:
  UlogReception(Host& host, const Peer& vehicle, LogStreamHandlers handlers)
      : LogReception(host, ids_of<msg::LoggingData, msg::LoggingDataAcked, msg::CommandAck>(),
                     vehicle, std::move(handlers)) {}

 private:
  static constexpr std::size_t file_header_size = 16;
  static constexpr std::size_t record_header_size = 3;

  // PX4 has one stream, which anybody's LOGGING_STOP ends. After a refusal it is another station's,
  // so we do not stop it.
  void request(bool is_on) override {
    if (!is_on && refusal_) return;
    tell(msg::CommandLong{.command =
                              is_on ? msg::MavCmd::logging_start : msg::MavCmd::logging_stop});
  }

  std::string reason_for_silence() const override {
    if (refusal_ == msg::MavResult::temporarily_rejected)
      return ": it streams to another station, or did until that left; LOGGING_STOP ends that";
    if (refusal_ == msg::MavResult::denied) return ": it refuses, as PX4 does on a slow link";
    return {};
  }

  std::uint64_t clear() override {
    next_.reset();
    unfinished_.clear();
    is_in_step_ = true;
    return 0;
  }

  void take(wire::Frame frame) override {
    if (const auto fast = frame.as<msg::LoggingData>()) take_chunk(*fast, false);
    if (const auto sure = frame.as<msg::LoggingDataAcked>()) take_chunk(*sure, true);
    const auto ack = frame.as<msg::CommandAck>();
    if (!ack || ack->command != msg::MavCmd::logging_start || is_receiving()) return;
    const bool is_refusal = ack->result == msg::MavResult::temporarily_rejected ||
                            ack->result == msg::MavResult::denied;
    refusal_ = is_refusal ? std::optional(ack->result) : std::nullopt;
  }

  template <class Chunk>
  void take_chunk(const Chunk& chunk, bool wants_ack) {
    constexpr std::array<std::uint8_t, 7> magic = {'U', 'L', 'o', 'g', 0x01, 0x12, 0x35};
    if (chunk.length > chunk.data.size()) return;
    refusal_.reset();  // The stream is addressed to us, and so is ours to stop.
    const wire::Bytes bytes(chunk.data.data(), chunk.length);
    if (!admit(bytes.size() >= file_header_size &&
               std::equal(magic.begin(), magic.end(), bytes.begin()))) {
      return;
    }
    if (wants_ack) tell(msg::LoggingAck{.sequence = chunk.sequence});
    append(chunk.sequence, bytes, chunk.first_message_offset);
  }

  void append(std::uint16_t sequence, wire::Bytes bytes, std::uint8_t first_record) {
    const auto skipped = static_cast<std::int16_t>(sequence - next_.value_or(sequence));
    if (skipped < 0) return;
    const std::size_t header = next_ ? 0 : file_header_size;
    next_ = sequence + 1;
    if (skipped > 0) {
      count_lost(skipped);
      is_in_step_ = false;
    }
    if (!is_in_step_) {
      if (first_record == no_ulog_record || first_record > bytes.size()) return;
      is_in_step_ = true;
      bytes = bytes.subspan(first_record);
      const auto silent = std::chrono::ceil<std::chrono::milliseconds>(now() - last_in_step_);
      unfinished_ = {2, 0, 'O', 0, 0};  // A dropout record, whose 2 bytes are milliseconds.
      const auto dropout =
          static_cast<std::uint16_t>(std::min<std::int64_t>(silent.count(), 0xFFFF));
      wire::detail::store<std::uint16_t>(dropout, &unfinished_[record_header_size]);
    }
    last_in_step_ = now();
    unfinished_.insert(unfinished_.end(), bytes.begin(), bytes.end());
    deliver_whole_records(header);
  }

  void deliver_whole_records(std::size_t from) {
    std::size_t end = from;
    while (end + record_header_size <= unfinished_.size()) {
      const std::size_t size = record_header_size + unfinished_[end] + 256U * unfinished_[end + 1];
      if (end + size > unfinished_.size()) break;
      end += size;
    }
    const auto cut = unfinished_.begin() + static_cast<std::ptrdiff_t>(end);
    const std::vector<std::uint8_t> whole(unfinished_.begin(), cut);
    unfinished_.erase(unfinished_.begin(), cut);
    deliver(whole);
  }

  std::optional<msg::MavResult> refusal_;
  std::optional<std::uint16_t> next_;
  std::vector<std::uint8_t> unfinished_;
  bool is_in_step_ = true;
  Instant last_in_step_{};
};

class RemoteLogReception final : public detail::LogReception {
 public:
  RemoteLogReception(Host& host, const Peer& vehicle, LogStreamHandlers handlers)
      : LogReception(host, ids_of<msg::RemoteLogDataBlock>(), vehicle, std::move(handlers)) {}

 private:
  using Status = msg::MavRemoteLogDataBlockStatuses;
  static constexpr std::uint32_t max_blocks_ahead = 8192;
  static constexpr std::uint32_t max_nacks_at_once = 16;

  void request(bool is_on) override {
    using enum msg::MavRemoteLogDataBlockCommands;
    report(static_cast<std::uint32_t>(is_on ? start : stop), Status::ack);
  }

  std::string reason_for_silence() const override {
    return ": ArduPilot needs 2 set in LOG_BACKEND_TYPE, and to be armed or have LOG_DISARMED";
  }

  void report(std::uint32_t block, Status status) {
    tell(msg::RemoteLogBlockStatus{.seqno = block, .status = status});
  }

  std::uint64_t clear() override {
    waiting_.clear();
    return std::exchange(seen_, 0) - std::exchange(next_, 0);
  }

  void take(wire::Frame frame) override {
    const auto block = frame.as<msg::RemoteLogDataBlock>();
    if (!block) return;
    const auto number = static_cast<std::uint32_t>(block->seqno);
    if (!admit(number == 0)) return;
    if (number > next_ + max_blocks_ahead) {
      return restart(
          fmt::format("the vehicle skipped more than {} blocks of its log", max_blocks_ahead));
    }

    report(number, Status::ack);
    for (std::uint32_t gap = seen_; gap < std::min(number, seen_ + max_nacks_at_once); ++gap) {
      report(gap, Status::nack);
    }
    seen_ = std::max(seen_, number + 1);
    if (number >= next_) waiting_[number] = block->data;
    while (const auto ready = waiting_.extract(next_)) {
      ++next_;
      deliver(ready.mapped());
    }
  }

  std::uint32_t next_ = 0;
  std::uint32_t seen_ = 0;  // One past the highest.
  std::map<std::uint32_t, decltype(msg::RemoteLogDataBlock::data)> waiting_;
};

}  // namespace

LogStreamReceiver::LogStreamReceiver(Host& host, const Peer& vehicle, LogFormat format,
                                     LogStreamHandlers handlers) {
  if (format == LogFormat::ulog) {
    stream_ = std::make_unique<UlogReception>(host, vehicle, std::move(handlers));
  } else {
    stream_ = std::make_unique<RemoteLogReception>(host, vehicle, std::move(handlers));
  }
}

LogStreamReceiver::~LogStreamReceiver() { stream_->send_stop(); }
void LogStreamReceiver::start() { stream_->start(); }
void LogStreamReceiver::stop() { stream_->stop(); }
bool LogStreamReceiver::is_receiving() const { return stream_->is_receiving(); }
std::uint64_t LogStreamReceiver::lost_messages() const { return stream_->lost(); }

}  // namespace mavloom::service
