#include "mavloom/service/text/text.hpp"

#include <utility>

#include "mavloom/service/host.hpp"
#include "service/text/text_joiner.hpp"

namespace mavloom::service {
namespace {

class TextJoiningService final : public Service {
 public:
  TextJoiningService(Host& host, std::function<void(const StatusText&)> on_text)
      : Service(host, ids_of<msg::Statustext>()), joiner_(std::move(on_text)) {}

 private:
  void on_frame(wire::Frame frame, const Peer& from) override {
    if (const auto chunk = frame.as<msg::Statustext>()) joiner_.take(*chunk, from.address, now());
  }

  Instant deadline() const override { return joiner_.deadline(); }
  void on_deadline() override { joiner_.on_deadline(now()); }

  TextJoiner joiner_;
};

}  // namespace

void TextSender::send(msg::MavSeverity severity, std::string_view text) {
  text = text.substr(0, text.find('\0'));
  std::string cut;
  if (text.size() > max_bytes)
    text = cut.append(text, 0, max_bytes - text_gap_mark.size()).append(text_gap_mark);
  if (text.size() <= text_chunk_bytes)
    return host_->send(Channel::any, msg::Statustext{severity, text});
  if (++last_id_ == 0) ++last_id_;
  std::uint8_t number = 0;
  // The last chunk may be empty.
  for (std::size_t at = 0; at <= text.size(); at += text_chunk_bytes) {
    host_->send(Channel::any, msg::Statustext{severity, text.substr(at), last_id_, number++});
  }
}

TextReceiver::TextReceiver(Host& host, std::function<void(const StatusText&)> on_text)
    : service_(std::make_unique<TextJoiningService>(host, std::move(on_text))) {}

}  // namespace mavloom::service
