#include "analysis/subjects/processor/processor.hpp"

#include "analysis/engine/cause_builder.hpp"

namespace mavloom::analysis::subjects::processor {
namespace {

void add_signals(FlightSignals& flight) { flight.add_logged(signals::processor_load); }

constexpr CauseDefinition definition{
    .kind = CauseKind::processor, .tie_rank = 5, .disturbs_estimator = true};

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  CauseBuilder builder(assessment, definition,
                       "The autopilot's software stalled or met an internal error");
  builder.add_reports(AlertTopic::processor);
  builder.add_remarks(AlertTopic::processor);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::processor_load};
constexpr const Rule* rule_list[] = {&rules::processor_load};

}  // namespace

constinit const Subject subject{
    .warns_of = CauseKind::processor,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::processor
