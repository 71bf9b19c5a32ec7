#include <algorithm>
#include <deque>
#include <set>

#include "mavloom/messages/remote_log_block_status.hpp"
#include "mavloom/messages/remote_log_data_block.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/log_stream/sender.hpp"
#include "service/files/request_window.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

class RemoteLogSender::Stream final : public Service {
 public:
  Stream(Host& host, LogSenderHandlers handlers)
      : Service(host, ids_of<msg::RemoteLogBlockStatus>()), handlers_(std::move(handlers)) {}

  bool is_streaming() const { return log_.has_value(); }

  bool write(wire::Bytes records) {
    if (!log_ || log_->bytes.size() + records.size() > log_sender_buffer_bytes) return false;
    log_->bytes.insert(log_->bytes.end(), records.begin(), records.end());
    offer(log_->client.channel);
    return true;
  }

 private:
  using Command = msg::MavRemoteLogDataBlockCommands;
  static constexpr std::size_t block_bytes = sizeof msg::RemoteLogDataBlock::data;
  static constexpr std::size_t blocks_in_flight = 64;

  struct Log {
    Peer client;
    RequestWindow unacked;
    Instant last_heard;
    std::deque<std::uint8_t> bytes;  // From block `first` on.
    std::uint64_t first = 0;
    std::uint64_t next = 0;
    std::set<std::uint64_t> due;
  };

  void on_frame(wire::Frame frame, const Peer& from) override {
    const auto status = frame.as<msg::RemoteLogBlockStatus>();
    if (!status) return;
    const bool is_ack = status->status == msg::MavRemoteLogDataBlockStatuses::ack;
    if (!log_ && is_ack && Command{status->seqno} == Command::start) return begin(from);
    if (!log_ || from.address != log_->client.address) return;
    if (Command{status->seqno} == Command::stop) return end();
    if (log_->unacked.tries(status->seqno) == 0) return;

    log_->last_heard = now();
    if (is_ack) {
      log_->unacked.answer(status->seqno, now());
      log_->due.erase(status->seqno);
      const std::uint64_t first = log_->unacked.lowest_offset().value_or(log_->next);
      log_->bytes.erase(log_->bytes.begin(), start_of(first));
      log_->first = first;
    } else {
      log_->due.insert(status->seqno);
    }
    offer(log_->client.channel);
  }

  void begin(const Peer& client) {
    const auto make_due = [this](std::uint64_t block, auto /*repeated*/) -> std::uint16_t {
      log_->due.insert(block);
      return 0;
    };
    log_.emplace(
        Log{client, {host().round_trip(client.address), blocks_in_flight, make_due}, now()});
    handlers_.on_start();
  }

  void end() {
    log_.reset();
    if (handlers_.on_stop) handlers_.on_stop();
  }

  std::deque<std::uint8_t>::iterator start_of(std::uint64_t block) {
    return log_->bytes.begin() + static_cast<std::ptrdiff_t>((block - log_->first) * block_bytes);
  }

  std::optional<Packet> pull(Channel channel) override {
    if (!log_ || channel != log_->client.channel) return std::nullopt;
    const bool has_new = (log_->next + 1 - log_->first) * block_bytes <= log_->bytes.size();
    if (log_->due.empty() && has_new && !log_->unacked.is_full()) {
      if (log_->unacked.empty()) log_->last_heard = now();
      log_->unacked.request(log_->next++, now());
    }
    if (log_->due.empty()) return std::nullopt;
    const std::uint64_t block = log_->due.extract(log_->due.begin()).value();
    msg::RemoteLogDataBlock message{.seqno = static_cast<Command>(block)};
    std::copy(start_of(block), start_of(block + 1), message.data.begin());
    return addressed(message, log_->client);
  }

  Instant deadline() const override {
    if (!log_ || log_->unacked.empty()) return never;
    return std::min(log_->unacked.deadline(), log_->last_heard + host().patience());
  }

  void on_deadline() override {
    if (now() >= log_->last_heard + host().patience()) return end();
    log_->unacked.repeat_overdue(now());
    offer(log_->client.channel);
  }

  void on_closed(Channel channel) override {
    if (log_ && log_->client.channel == channel) end();
  }

  LogSenderHandlers handlers_;
  std::optional<Log> log_;
};

RemoteLogSender::RemoteLogSender(Host& host, LogSenderHandlers handlers)
    : stream_(std::make_unique<Stream>(host, std::move(handlers))) {}

RemoteLogSender::~RemoteLogSender() = default;
bool RemoteLogSender::is_streaming() const { return stream_->is_streaming(); }
bool RemoteLogSender::write(wire::Bytes records) { return stream_->write(records); }

}  // namespace mavloom::service
