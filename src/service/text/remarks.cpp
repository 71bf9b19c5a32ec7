#include "mavloom/service/text/remarks.hpp"

#include <algorithm>
#include <optional>

#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/events/client.hpp"
#include "mavloom/service/metadata/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/text/warning_summary.hpp"

namespace mavloom::service {

class RemarkCollector::Listener final : public Service {
 public:
  Listener(Host& host, const Peer& peer)
      : Service(host, ids_of<msg::Heartbeat>()),
        vehicle(peer),
        texts_(host, [this](const StatusText& text) { note(text); }),
        events_(
            host, peer,
            {[this](const msg::Event& event) { keep(event); },
             [this](std::size_t /*count*/) { keep(EventGap{}); }, [this] { keep(EventGap{}); }}) {}

  using Service::host;

  Peer vehicle;
  std::vector<VehicleMessage> messages;
  std::size_t arrivals = 0;
  std::optional<msg::Heartbeat> heartbeat;
  Instant last_heard = now();

 private:
  static constexpr std::size_t max_messages = 256;

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (!vehicle.address.includes(from.address)) return;
    heartbeat = frame.as<msg::Heartbeat>();
    last_heard = now();
  }

  void note(const StatusText& text) {
    if (vehicle.address.includes(text.source) && text.severity <= msg::MavSeverity::warning)
      keep(text);
  }

  // The latest messages are kept, as they are nearest to the failure.
  void keep(VehicleMessage item) {
    if (messages.size() == max_messages) messages.erase(messages.begin());
    messages.push_back(std::move(item));
    ++arrivals;
    last_heard = now();
  }

  TextReceiver texts_;
  EventClient events_;
};

// This task listens, fetches the metadata if an event needs it, and asks for a report of checks if
// that is needed.
class RemarkCollector::Explanation final : public Task<Remarks> {
 public:
  Explanation(std::shared_ptr<Listener> listener, std::optional<CheckQuestion> question,
              Callbacks<Remarks> callbacks)
      : Task(listener->host(), listener->vehicle, {}, std::move(callbacks)),
        listener_(std::move(listener)),
        question_(question) {}

 private:
  enum class Step : std::uint8_t { listening, fetching, awaiting_report };

  static constexpr int max_report_requests = 4;

  // PX4 sends a report within a few turns of its MAVLink loop.
  static constexpr Duration shortest_report_wait = std::chrono::milliseconds(700);

  void on_start() override {
    end_ = now() + longest_explanation;
    step_ends_ = now() + time_to_explain;
  }

  WarningSummary summary() const { return {listener_->messages, catalogue_}; }

  Instant deadline() const override {
    const bool has_news = step_ == Step::awaiting_report && listener_->arrivals != arrivals_read_;
    return has_news ? now() : std::min(step_ends_, end_);
  }

  void on_deadline() override {
    if (now() >= end_) {
      if (step_ == Step::fetching) why_no_words_ = "its metadata takes too long to come";
      return conclude(confirmed());
    }
    if (step_ == Step::listening) return fetch_metadata();
    arrivals_read_ = listener_->arrivals;
    if (summary().report_count() > reports_before_) return conclude(confirmed());
    if (now() >= step_ends_) request_report();
  }

  void fetch_metadata() {
    if (!question_ && !summary().has_warning_event()) return conclude(confirmed());
    step_ = Step::fetching;
    step_ends_ = never;
    adopt(MetadataClient(host(), peer()).fetch_events({[this](const auto& fetched) {
      take_metadata(fetched);
    }}));
  }

  void take_metadata(const Outcome<autopilot::EventCatalogue>& fetched) {
    catalogue_ = fetched.value;
    if (!fetched) why_no_words_ = fetched.message;
    const WarningSummary so_far = summary();
    if (is_gone(fetched) || (!question_ && !so_far.lacks_report())) return conclude(confirmed());
    reports_before_ = so_far.report_count();
    step_ = Step::awaiting_report;
    request_report();
  }

  // The report is what counts, so the ack matters only if it is a refusal.
  void request_report() {
    if (report_requests_++ == max_report_requests) return conclude(confirmed());
    step_ends_ = never;
    const auto on_ack = [this](const Completion& ack) {
      if (ack.status == Status::failed || is_gone(ack)) return conclude(confirmed());
      step_ends_ = now() + std::max(shortest_report_wait, 3 * round_trip().timeout());
    };
    adopt(CommandClient(host(), peer())
              .send({msg::MavCmd::run_prearm_checks}, {on_ack}, {.max_tries = 2}));
  }

  bool is_gone(const Completion& last_step) const {
    constexpr Duration longest_silence = std::chrono::seconds(5);
    return last_step.cause == FailureKind::no_answer &&
           now() - listener_->last_heard > longest_silence;
  }

  void on_cancel() override { conclude(failed(FailureKind::cancelled, "cancelled")); }

  void conclude(Completion verdict) {
    if (question_ && question_->refused == CheckQuestion::Refused::arming && listener_->heartbeat)
      question_->custom_mode = listener_->heartbeat->custom_mode;
    Remarks remarks = summary().remarks(question_);
    const auto by_number = std::ranges::find_if(
        remarks, [](const std::string& remark) { return remark.starts_with("event "); });
    if (by_number != remarks.end() && !why_no_words_.empty())
      *by_number += " (not in words: " + why_no_words_ + ')';
    finish(std::move(verdict), std::move(remarks));
  }

  std::shared_ptr<Listener> listener_;
  std::optional<CheckQuestion> question_;
  autopilot::EventCatalogue catalogue_;
  std::string why_no_words_;
  Step step_ = Step::listening;
  Instant step_ends_ = never;
  Instant end_ = never;
  std::size_t arrivals_read_ = 0;
  std::size_t reports_before_ = 0;
  int report_requests_ = 0;
};

std::string quote_remarks(const Remarks& remarks) {
  std::string text;
  for (const std::string& remark : remarks) text += "; it said \"" + remark + '"';
  return text;
}

RemarkCollector::RemarkCollector(Host& host, const Peer& vehicle)
    : listener_(std::make_shared<Listener>(host, vehicle)) {}

bool RemarkCollector::is_empty() const {
  const WarningSummary summary(listener_->messages, {});
  return !summary.has_warning_text() && !summary.has_warning_event();
}

Operation RemarkCollector::explain(Callbacks<Remarks> callbacks) const {
  return listener_->host().start(
      std::make_unique<Explanation>(listener_, std::nullopt, std::move(callbacks)));
}

Operation RemarkCollector::explain_arming(const msg::Heartbeat& heartbeat,
                                          Callbacks<Remarks> callbacks) const {
  if (!autopilot::reports_checks_as_events(heartbeat)) return explain(std::move(callbacks));
  const CheckQuestion question{CheckQuestion::Refused::arming, heartbeat.custom_mode};
  return listener_->host().start(
      std::make_unique<Explanation>(listener_, question, std::move(callbacks)));
}

Operation RemarkCollector::explain_mode(const msg::Heartbeat& heartbeat, std::uint32_t custom_mode,
                                        Callbacks<Remarks> callbacks) const {
  if (!autopilot::reports_checks_as_events(heartbeat)) return explain(std::move(callbacks));
  const CheckQuestion question{CheckQuestion::Refused::mode, custom_mode};
  return listener_->host().start(
      std::make_unique<Explanation>(listener_, question, std::move(callbacks)));
}

}  // namespace mavloom::service
