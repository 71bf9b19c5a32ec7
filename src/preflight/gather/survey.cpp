#include "mavloom/preflight/survey.hpp"

#include <algorithm>

#include "mavloom/autopilot/prearm.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/node/watch.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/rate/client.hpp"
#include "mavloom/service/task.hpp"
#include "preflight/gather/fetch_readings.hpp"
#include "preflight/gather/fetch_settings.hpp"

namespace mavloom::preflight {
namespace {

// How fast the vehicle's clock runs against ours. The analyser goes by that clock, and a simulator
// may run at any speed.
class ClockSpeed {
 public:
  void take(std::uint32_t boot_ms, Instant now) {
    last_ = {boot_ms / 1000.0, now};
    if (!first_) first_ = last_;
  }

  double value() const {
    constexpr double shortest_span_s = 3;
    constexpr double jitter_factor = 1.3;  // Less than this may come from a radio's buffer.
    const double span_s = first_ ? to_seconds(last_.arrival - first_->arrival) : 0;
    if (span_s < shortest_span_s) return 1;
    const double speed = (last_.boot_s - first_->boot_s) / span_s;
    return speed > jitter_factor ? speed : 1;
  }

 private:
  struct Reading {
    double boot_s = 0;
    Instant arrival;
  };

  std::optional<Reading> first_;
  Reading last_;
};

// The steps follow each other, as they would only crowd a radio together. The slow ones come
// first, so that the checks and the readings are fresh at the end.
class SurveyTask final : public service::Task<Survey> {
 public:
  SurveyTask(node::Ground& ground, const service::RemoteComponent& vehicle,
             service::Callbacks<Survey> callbacks)
      : Task(ground.host(), vehicle.peer, service::ids_of<msg::Heartbeat, msg::Attitude>(),
             std::move(callbacks)),
        ground_(ground),
        vehicle_(vehicle) {
    const service::Completion cut_short =
        service::unconfirmed(service::FailureKind::no_answer, "the link failed before that");
    survey_.settings = {cut_short};
    survey_.arming = {cut_short};
    survey_.plan = {cut_short};
    survey_.status.source = vehicle.peer.address;
  }

 private:
  // The doctor needs 5 s to judge rates.
  static constexpr Duration listening_time = std::chrono::milliseconds(5200);
  static constexpr Duration longest_silence = std::chrono::seconds(10);
  // A link that loses half of its frames fails the check, and would drag it out for minutes. By
  // this time, a router's thinning is no longer taken for loss.
  static constexpr Duration time_between_loss_reviews = std::chrono::seconds(30);
  static constexpr std::uint64_t step_count = 5;

  // Each step doubts its own answers where it must.
  bool relies_on_addressed_answers() const override { return false; }

  void on_start() override {
    watch_.emplace(ground_.hub(), node::WatchOptions{.always = true});
    listening_ends_ = now() + listening_time;
    silence_ends_ = now() + longest_silence;
    next_loss_review_ = now() + time_between_loss_reviews;
    count_step();
  }

  void count_step() { report({steps_done_++, step_count}); }

  void on_frame(wire::Frame frame, const service::Peer& /*from*/) override {
    if (const auto attitude = frame.as<msg::Attitude>()) clock_.take(attitude->time_boot_ms, now());
    vehicle_.heartbeat = frame.as<msg::Heartbeat>().value_or(vehicle_.heartbeat);
    silence_ends_ = now() + longest_silence;
  }

  Instant deadline() const override {
    return std::min({listening_ends_, silence_ends_, next_loss_review_});
  }

  void on_deadline() override {
    if (now() >= listening_ends_) return end_listening();
    if (now() >= next_loss_review_) return review_loss();
    // On a lossy link, ten heartbeats in a row may be lost while other frames come.
    Duration silence = longest_silence;
    if (const auto snapshot = snapshot_of_link()) {
      for (const monitor::Row& row : snapshot->rows) {
        if (row.source == peer().address) silence = std::min(silence, row.age);
      }
    }
    silence_ends_ = now() + longest_silence - silence;
    survey_.link.fell_silent = silence >= longest_silence;
    if (survey_.link.fell_silent) conclude();
  }

  void review_loss() {
    next_loss_review_ = now() + time_between_loss_reviews;
    if (!snapshot_of_link()) return;
    const auto lost = static_cast<double>(survey_.link.loss.lost);
    const auto received = static_cast<double>(survey_.link.loss.received);
    if (lost >= LinkSurvey::unusable_loss * (lost + received)) conclude();
  }

  // The link that brings most of the vehicle's frames.
  std::optional<monitor::Snapshot> snapshot_of_link() {
    std::optional<monitor::Snapshot> best;
    std::uint64_t most = 0;
    for (node::LinkSnapshot& each : watch_->snapshots()) {
      const auto loss =
          std::ranges::find(each.snapshot.loss, peer().address, &monitor::SourceLoss::source);
      if (loss == each.snapshot.loss.end() || loss->received <= most) continue;
      most = loss->received;
      survey_.link.loss = *loss;
      best = std::move(each.snapshot);
    }
    return best;
  }

  void end_listening() {
    listening_ends_ = never;
    if (const auto snapshot = snapshot_of_link()) {
      survey_.link.diagnosis = snapshot->diagnosis;
      survey_.link.radio = snapshot->radio;
      autopilot::MessageRates& streams = survey_.streams.emplace();
      for (const monitor::Row& row : snapshot->rows) {
        if (row.source != peer().address) continue;
        // A few frames in a burst are no high rate.
        const auto count = static_cast<double>(row.count);
        const double hz = std::min(row.mean_hz.value_or(count / to_seconds(listening_time)),
                                   (count + 1) / to_seconds(listening_time));
        streams[row.name] = std::max(streams[row.name], hz / clock_.value());
      }
    }
    held_streams_ =
        autopilot::streams_held_on_ground(autopilot::family_of(vehicle_.heartbeat.autopilot));
    ask_for_held_stream();
  }

  void ask_for_held_stream() {
    if (held_streams_.empty() || !survey_.streams) return fetch_settings();
    const wire::MessageId id = held_streams_.back();
    held_streams_.pop_back();
    const dialect::Message* message = ground_.hub().dialect().message(id);
    if (message == nullptr || survey_.streams->contains(message->name))
      return ask_for_held_stream();
    const auto on_done = [this, name = std::string(message->name)](const auto& rate) {
      if (rate && rate.value > 0) (*survey_.streams)[name] = rate.value;
      ask_for_held_stream();
    };
    adopt(service::RateClient(host(), peer()).get(id, {on_done}));
  }

  void fetch_settings() {
    count_step();
    const auto on_done = [this](auto settings) {
      survey_.settings = std::move(settings);
      const service::Completion explained =
          ground_.explain_silence(survey_.settings, peer().address);
      if (explained.message == survey_.settings.message) return fetch_plan();
      // It answers nothing at all, so the other requests would only wait as long.
      finish(explained);
    };
    adopt(fetch_flight_settings(host(), vehicle_, {on_done}));
  }

  void fetch_plan() {
    count_step();
    adopt(service::MissionClient(host(), vehicle_).download_plan({[this](auto plan) {
      survey_.plan = std::move(plan);
      run_checks();
    }}));
  }

  void run_checks() {
    count_step();
    adopt(service::run_arming_checks(host(), vehicle_, {[this](auto checks) {
                                       survey_.arming = std::move(checks);
                                       read_status();
                                     }}));
  }

  void read_status() {
    count_step();
    adopt(fetch_readings(host(), vehicle_, survey_, {[this](const auto&) { conclude(); }}));
  }

  void conclude() {
    const auto snapshot = snapshot_of_link();
    if (snapshot && snapshot->radio) survey_.link.radio = snapshot->radio;
    if (const auto smoothed = round_trip().smoothed())
      survey_.link.round_trip_s = to_seconds(*smoothed);
    if (survey_.settings) survey_.status.kind = survey_.settings.value.kind;
    watch_.reset();
    finish(service::confirmed(), survey_);
  }

  node::Ground& ground_;
  service::RemoteComponent vehicle_;
  std::optional<node::Watch> watch_;
  Survey survey_;
  ClockSpeed clock_;
  std::vector<wire::MessageId> held_streams_;
  Instant listening_ends_ = never;
  Instant silence_ends_ = never;
  Instant next_loss_review_ = never;
  std::uint64_t steps_done_ = 0;
};

}  // namespace

service::Operation survey_vehicle(node::Ground& ground, const service::RemoteComponent& vehicle,
                                  service::Callbacks<Survey> callbacks) {
  return ground.host().start(std::make_unique<SurveyTask>(ground, vehicle, std::move(callbacks)));
}

}  // namespace mavloom::preflight
