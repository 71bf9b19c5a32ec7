#include "analysis/subjects/rc/rc.hpp"

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/failsafe/failsafe.hpp"

namespace mavloom::analysis::subjects::rc {
namespace {

// A receiver that has lost its transmitter is set up to put the throttle below a limit.
void add_loss_from_throttle(FlightSignals& flight) {
  const SessionData& session = flight.session;
  const double limit = session.parameter({"FS_THR_VALUE", "THR_FS_VALUE"});
  if (!is_known(limit) || session.parameter({"FS_THR_ENABLE", "THR_FAILSAFE"}) == 0) return;
  FlightSignal* lost = flight.derive(
      signals::rc_lost, session.find(signals::rc_throttle), [&](const Reading& throttle) {
        return throttle.value < limit ? 1 : zero_if_known(throttle.value);
      });
  if (lost != nullptr)
    lost->cannot_clear = "only the throttle channel is logged, which a receiver may hold";
}

void add_signals(FlightSignals& flight) {
  const SessionData& session = flight.session;
  FlightSignal* lost = flight.add_logged(signals::rc_lost);
  if (lost == nullptr) return add_loss_from_throttle(flight);
  if (!first_where(session.points(signals::rc_lost), [](double flag) { return flag == 0; }))
    lost->inapplicable = "it had no RC link at any time";
  if (session.parameter({"FS_THR_ENABLE"}) == 0)
    lost->cannot_clear = "the RC failsafe is off, so a loss would not be flagged";
}

constexpr CauseDefinition definition{.kind = CauseKind::rc, .tie_rank = 100, .can_overturn = false};

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  CauseBuilder builder(assessment, definition, "The RC link was lost");
  builder.add_rule(rules::rc_loss, began_in_flight);
  builder.add_reports(AlertTopic::rc);
  builder.corroborate(rules::failsafe_active);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::rc_lost};
constexpr const Rule* rule_list[] = {&rules::rc_loss};

}  // namespace

constinit const Subject subject{
    .name = "the RC link",
    .warns_of = CauseKind::rc,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::rc
