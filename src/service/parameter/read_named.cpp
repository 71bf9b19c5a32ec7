#include "mavloom/service/parameter/read_named.hpp"

#include <algorithm>
#include <cmath>

#include "service/messaging.hpp"
#include "service/parameter/context.hpp"

namespace mavloom::service {
namespace {

// Each round asks for some names, and then for a parameter by its index. Answers come in order, so
// the answer to that probe shows that the round is over and that the vehicle was listening.
class ReadNamedParametersTask final : public ParameterTask<std::vector<Parameter>> {
 public:
  ReadNamedParametersTask(const SharedParameterContext& shared,
                          const std::vector<std::string>& names,
                          Callbacks<std::vector<Parameter>> callbacks)
      : ParameterTask(shared, std::move(callbacks), ParameterLane::own) {
    for (const std::string& name : names) {
      if (name.size() <= Parameter::max_name_bytes) open_.push_back({name});
    }
  }

 private:
  // ArduPilot queues 20 requests, of all its stations together.
  static constexpr std::size_t names_per_round = 10;
  // The probe's index changes, so that a late answer does not end the next round.
  static constexpr int probe_indices = 4;
  static constexpr double accepted_chance_of_error = 1e-4;

  struct OpenName {
    std::string name;
    int silences = 0;
    bool is_in_round = false;
  };

  Duration quiet_time() const override { return {}; }

  void begin() override {
    if (!context->knows_encoding())
      return finish(failed(FailureKind::unsupported, context->unknown_encoding_text()));
    start_round();
  }

  // The chance that a request or its answer is lost. Until some are counted, it is taken as a
  // fifth.
  double loss() const { return (lost_ + 1.0) / (lost_ + answered_ + 5.0); }

  void start_round() {
    const auto is_absent = [&](const OpenName& each) {
      return std::pow(loss(), each.silences) < accepted_chance_of_error;
    };
    if (std::ranges::all_of(open_, is_absent)) return finish(confirmed(), std::move(found_));
    std::ranges::stable_sort(open_, {}, &OpenName::silences);
    for (std::size_t i = 0; i < open_.size(); ++i) {
      open_[i].is_in_round = i < names_per_round && !is_absent(open_[i]);
      if (open_[i].is_in_round) send(context->read_request(open_[i].name));
    }
    probe_ = (probe_ + 1) % probe_count_;
    send(context->read_request("", static_cast<std::int16_t>(probe_)));
    was_heard_in_round_ = false;
    retry.sent(now());
  }

  void end_round() {
    for (OpenName& each : open_) each.silences += each.is_in_round && was_heard_in_round_ ? 1 : 0;
    start_round();
  }

  void on_deadline() override {
    if (retry.is_exhausted(now())) {
      return finish(
          failed(FailureKind::no_answer, to_text(peer()) + " did not answer for its parameters"));
    }
    ++lost_;
    end_round();
  }

  void on_reply(const ParameterReply& reply) override {
    if (reply.is_listed) probe_count_ = std::clamp<int>(reply.count, 1, probe_indices);
    const auto asked = std::ranges::find(open_, reply.name, &OpenName::name);
    const bool is_lacked = reply.refusal && reply.refusal->cause == FailureKind::not_found;
    if (asked != open_.end() && (is_lacked || reply.is_listed)) {
      if (reply.value) found_.push_back({reply.name, *reply.value});
      lost_ += asked->silences;
      ++answered_;
      was_heard_in_round_ = true;
      open_.erase(asked);
      retry.progressed(now());
    } else if (reply.is_listed && reply.index == probe_) {
      ++answered_;
      was_heard_in_round_ = true;
      retry.answered(now());
      end_round();
    }
  }

  std::vector<OpenName> open_;
  std::vector<Parameter> found_;
  int probe_ = 0;
  int probe_count_ = 1;
  int answered_ = 0;
  int lost_ = 0;
  bool was_heard_in_round_ = false;
};

}  // namespace

Operation read_named_parameters(Host& host, const RemoteComponent& component,
                                const std::vector<std::string>& names,
                                Callbacks<std::vector<Parameter>> callbacks) {
  const auto context = std::make_shared<ParameterContext>(
      ParameterContext{host, component.peer, component.heartbeat.autopilot});
  return host.start(
      std::make_unique<ReadNamedParametersTask>(context, names, std::move(callbacks)));
}

}  // namespace mavloom::service
