#include "mavloom/service/text/remarks.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "mavloom/service/task.hpp"
#include "mavloom/service/text/text.hpp"

namespace mavloom::service {

class RemarkCollector::Listener {
 public:
  Listener(Host& own_host, const Peer& peer)
      : host(own_host), vehicle(peer), texts_(host, [this](const auto& text) { note(text); }) {}

  Host& host;
  Peer vehicle;
  Remarks remarks;

 private:
  void note(const StatusText& text) {
    if (!vehicle.address.includes(text.source) || text.severity > msg::MavSeverity::warning) return;
    const std::string words = base::printable(base::trim(text.text));
    if (remarks.size() < max_remarks && std::ranges::count(remarks, words) == 0)
      remarks.push_back(words);
  }

  TextReceiver texts_;
};

class RemarkCollector::Explanation final : public Task<Remarks> {
 public:
  Explanation(std::shared_ptr<Listener> listener, Callbacks<Remarks> callbacks)
      : Task(listener->host, listener->vehicle, {}, std::move(callbacks)),
        listener_(std::move(listener)) {}

 private:
  void on_start() override { end_ = now() + time_to_explain; }
  Instant deadline() const override { return end_; }
  void on_deadline() override { finish(confirmed(), listener_->remarks); }
  void on_cancel() override { finish(failed(Cause::cancelled, "cancelled"), listener_->remarks); }

  std::shared_ptr<Listener> listener_;
  Instant end_ = never;
};

std::string quote_remarks(const Remarks& remarks) {
  std::string text;
  for (const std::string& remark : remarks) text += "; it said \"" + remark + '"';
  return text;
}

RemarkCollector::RemarkCollector(Host& host, const Peer& vehicle)
    : listener_(std::make_shared<Listener>(host, vehicle)) {}

bool RemarkCollector::is_empty() const { return listener_->remarks.empty(); }

Operation RemarkCollector::explain(Callbacks<Remarks> callbacks) const {
  return listener_->host.start(std::make_unique<Explanation>(listener_, std::move(callbacks)));
}

Operation RemarkCollector::explain_arming(const msg::Heartbeat& /*heartbeat*/,
                                          Callbacks<Remarks> callbacks) const {
  return explain(std::move(callbacks));
}

Operation RemarkCollector::explain_mode(const msg::Heartbeat& /*heartbeat*/,
                                        std::uint32_t /*custom_mode*/,
                                        Callbacks<Remarks> callbacks) const {
  return explain(std::move(callbacks));
}

}  // namespace mavloom::service
