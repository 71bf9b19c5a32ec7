// The definitions of the subjects fit each other, and the formats' mapping.

#include "analysis/subjects/subjects.hpp"

#include <gmock/gmock.h>

#include <set>

#include "analysis/input/signals/advice.hpp"
#include "analysis/input/signals/signal_mappings.hpp"
#include "analysis/scripted_flight.hpp"
#include "analysis/subjects/link/link.hpp"
#include "analysis/subjects/motors/motors.hpp"

namespace mavloom::analysis {
namespace {

std::vector<const Rule*> registered_rules() {
  std::vector<const Rule*> all;
  for (const Subject* subject : all_subjects())
    all.insert(all.end(), subject->rule_list.begin(), subject->rule_list.end());
  return all;
}

std::set<const SignalDefinition*> signals_of_subjects() {
  std::set<const SignalDefinition*> all;
  for (const Subject* subject : all_subjects()) {
    for (const SignalDefinition* signal : subject->signal_list)
      EXPECT_TRUE(all.insert(signal).second) << "two subjects add " << signal->id;
  }
  return all;
}

std::set<const SignalDefinition*> signals_from_logs() {
  // These are read by code of their own, and not through a mapping.
  std::set<const SignalDefinition*> all = {&signals::frame_loss, &signals::motor_speed};
  for (const SignalDefinition& command : signals::motor_commands) all.insert(&command);
  for (const SignalMapping& mapping : signal_mappings()) {
    EXPECT_FALSE(mapping.ways.empty()) << mapping.signal->id;
    EXPECT_TRUE(all.insert(mapping.signal).second) << "two mappings give " << mapping.signal->id;
  }
  return all;
}

TEST(Subjects, NoTwoRulesOrSignalsShareAnId) {
  std::set<std::string_view> rule_ids;
  for (const Rule* rule : registered_rules())
    EXPECT_TRUE(rule_ids.insert(rule->id).second) << rule->id;

  std::set<const SignalDefinition*> all = signals_of_subjects();
  all.merge(signals_from_logs());
  std::set<std::string_view> signal_ids;
  for (const SignalDefinition* signal : all)
    EXPECT_TRUE(signal_ids.insert(signal->id).second) << signal->id;
}

TEST(Subjects, EverySignalComesFromALog) {
  const auto logged = signals_from_logs();
  for (const SignalDefinition* signal : signals_of_subjects())
    EXPECT_TRUE(logged.contains(&signal->logged_basis())) << signal->id;
}

TEST(Subjects, EveryRulesSignalIsAddedByOneAndHasMessagesToAskFor) {
  const auto added = signals_of_subjects();
  for (const Rule* rule : registered_rules()) {
    if (rule->signal == nullptr) {
      EXPECT_NE(rule->find_reports, nullptr) << rule->id;
      continue;
    }
    EXPECT_TRUE(added.contains(rule->signal)) << rule->id;
    EXPECT_TRUE(has_advice_for(rule->signal->logged_basis())) << rule->id;
  }
  EXPECT_FALSE(has_advice_for({"wind", "m/s"}));
}

TEST(Subjects, AFlightHasNoSignalThatNoneLists) {
  std::set<std::string_view> listed;
  for (const SignalDefinition* signal : signals_of_subjects()) listed.insert(signal->id);
  for (const Dress dress : all_dresses) {
    const Report report = report_of(log_of(dress));
    EXPECT_GT(report.flights.at(0).signal_list.size(), 40U);
    for (const Signal& signal : report.flights.at(0).signal_list)
      EXPECT_TRUE(listed.contains(signal.id)) << signal.id;
  }
}

TEST(Scopes, AKindThatIsAddedLaterIsAnAircraftButNoRotorcraft) {
  using Kind = autopilot::VehicleKind;
  const auto added = static_cast<Kind>(static_cast<int>(Kind::unknown) + 1);
  EXPECT_TRUE(RuleScope().kinds.contains(added));
  EXPECT_TRUE(scopes::aircraft.kinds.contains(added));
  EXPECT_FALSE(scopes::rotorcraft.kinds.contains(added));
  EXPECT_EQ(analysis::name_of(added), "unknown");
  EXPECT_FALSE(scopes::aircraft.kinds.contains(Kind::rover));
  EXPECT_TRUE(scopes::rotorcraft.kinds.contains(Kind::helicopter));
  EXPECT_FALSE(scopes::multicopters.kinds.contains(Kind::helicopter));
}

}  // namespace
}  // namespace mavloom::analysis
