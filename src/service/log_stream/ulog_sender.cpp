#include <algorithm>
#include <deque>

#include "mavloom/messages/logging_ack.hpp"
#include "mavloom/messages/logging_data.hpp"
#include "mavloom/messages/logging_data_acked.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/log_stream/sender.hpp"
#include "mavloom/service/round_trip.hpp"
#include "service/log_stream/ulog_chunk.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

class UlogSender::Stream final : public Service {
 public:
  Stream(Host& host, CommandServer& commands, LogSenderHandlers handlers)
      : Service(host, ids_of<msg::LoggingAck>()),
        commands_(commands),
        handlers_(std::move(handlers)) {
    commands_.handle(msg::MavCmd::logging_start, [this](const auto& request) { begin(request); });
    commands_.handle(msg::MavCmd::logging_stop, [this](const CommandRequest& request) {
      request.accept();
      end();
    });
  }

  ~Stream() override {
    commands_.handle(msg::MavCmd::logging_start, {});
    commands_.handle(msg::MavCmd::logging_stop, {});
  }

  bool is_streaming() const { return client_.has_value(); }

  bool write(wire::Bytes records, Delivery delivery) {
    if (!client_ || chunks_.size() * chunk_bytes + records.size() > log_sender_buffer_bytes) {
      return false;
    }
    for (bool is_first = true; !records.empty(); is_first = false) {
      if (!is_last_open_ || chunks_.back().delivery != delivery) {
        chunks_.push_back(
            {{.sequence = sequence_++, .first_message_offset = no_ulog_record}, delivery});
        is_last_open_ = true;
        close_last_at_ = now() + gathering_time;
      }
      msg::LoggingData& chunk = chunks_.back().message;
      if (is_first) chunk.first_message_offset = std::min(chunk.first_message_offset, chunk.length);
      const std::size_t count = std::min(records.size(), chunk_bytes - chunk.length);
      std::copy_n(records.begin(), count, chunk.data.begin() + chunk.length);
      chunk.length += static_cast<std::uint8_t>(count);
      is_last_open_ = chunk.length < chunk_bytes;
      records = records.subspan(count);
    }
    offer(client_->channel);
    return true;
  }

 private:
  static constexpr std::size_t chunk_bytes = sizeof msg::LoggingData::data;
  static constexpr Duration gathering_time = std::chrono::milliseconds(100);

  struct Chunk {
    msg::LoggingData message;
    Delivery delivery;
  };

  void begin(const CommandRequest& request) {
    if (request.command().params[0] > 0)
      // Format 0 is ULog, the only one that is served.
      return request.answer(msg::MavResult::denied);
    if (client_ && client_->address != request.from().address) {
      return request.answer(msg::MavResult::temporarily_rejected);
    }
    request.accept();
    if (std::exchange(client_, request.from())) return;
    retry_.emplace(host().round_trip(client_->address), host().patience());
    sequence_ = 0;
    handlers_.on_start();
  }

  void end() {
    chunks_.clear();
    is_last_open_ = false;
    if (std::exchange(client_, std::nullopt) && handlers_.on_stop) handlers_.on_stop();
  }

  bool awaits_ack() const { return client_ && retry_->tries() > 0; }

  Packet first_with_ack() {
    retry_->sent(now());
    const msg::LoggingData& chunk = chunks_.front().message;
    return addressed(msg::LoggingDataAcked{0, 0, chunk.sequence, chunk.length,
                                           chunk.first_message_offset, chunk.data},
                     *client_);
  }

  std::optional<Packet> pull(Channel channel) override {
    if (awaits_ack() || chunks_.size() <= (is_last_open_ ? 1 : 0) || channel != client_->channel) {
      return std::nullopt;
    }
    if (chunks_.front().delivery == Delivery::sure) return first_with_ack();
    const Packet packet = addressed(chunks_.front().message, *client_);
    chunks_.pop_front();
    return packet;
  }

  void on_frame(wire::Frame frame, const Peer& from) override {
    const auto ack = frame.as<msg::LoggingAck>();
    if (!ack || !awaits_ack() || from.address != client_->address ||
        ack->sequence != chunks_.front().message.sequence) {
      return;
    }
    retry_->answered(now());
    chunks_.pop_front();
    offer(client_->channel);
  }

  Instant deadline() const override {
    return std::min(awaits_ack() ? retry_->deadline() : never,
                    is_last_open_ ? close_last_at_ : never);
  }

  void on_deadline() override {
    if (is_last_open_ && now() >= close_last_at_) {
      is_last_open_ = false;
      offer(client_->channel);
    }
    if (!awaits_ack() || now() < retry_->deadline()) return;
    if (retry_->is_exhausted(now())) return end();
    send(client_->channel, first_with_ack());
  }

  void on_closed(Channel channel) override {
    if (client_ && client_->channel == channel) end();
  }

  CommandServer& commands_;
  LogSenderHandlers handlers_;
  std::optional<Peer> client_;
  std::optional<Retry> retry_;
  std::deque<Chunk> chunks_;
  std::uint16_t sequence_ = 0;
  bool is_last_open_ = false;
  Instant close_last_at_{};
};

UlogSender::UlogSender(Host& host, CommandServer& commands, LogSenderHandlers handlers)
    : stream_(std::make_unique<Stream>(host, commands, std::move(handlers))) {}

UlogSender::~UlogSender() = default;
bool UlogSender::is_streaming() const { return stream_->is_streaming(); }

bool UlogSender::write(wire::Bytes records, Delivery delivery) {
  return stream_->write(records, delivery);
}

}  // namespace mavloom::service
