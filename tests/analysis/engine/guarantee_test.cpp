// Thinning a log, or cutting a stretch out of a flight, never turns a fault into clear.

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>

#include "analysis/faults.hpp"
#include "support/files.hpp"

namespace mavloom::analysis {
namespace {

class Spoiler {
 public:
  /// `onset` is on the clock that `filtered` gives.
  Spoiler(std::uint32_t seed, double onset) : random_(seed), way_(seed % 6) {
    const double length = std::exp(between(-1, 4));
    cut_.begin = onset + between(-1, 0.3) * length;
    cut_.end = cut_.begin + length;
    share_ = between(0.1, 0.9);
  }

  bool operator()(std::string_view type, double time) {
    auto [each, is_new] = types_.try_emplace(type);
    if (is_new) each->second.luck = between(0, 1);
    const int count = each->second.count++;
    switch (way_) {
      case 0:
        return between(0, 1) < share_;
      case 1:
        return count % (2 + static_cast<int>(10 * share_)) == 0;
      case 2:
        return each->second.luck < share_;  // Whole types go.
      case 3:
        return !cut_.holds(time);
      case 4:
        return !cut_.holds(time) || each->second.luck < share_;
      default:
        return between(0, 1) < each->second.luck + share_;
    }
  }

 private:
  struct Type {
    double luck = 0;
    int count = 0;
  };

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(random_()) / 0x1p32;
  }

  std::mt19937 random_;
  std::uint32_t way_;
  Span cut_;
  double share_ = 0;
  std::map<std::string_view, Type> types_;
};

// MAVLOOM_ROUNDS=100 searches longer, in every format and every recording.
void expect_guarantee(const std::string& bytes, double onset, std::uint32_t first_seed,
                      std::uint32_t cases) {
  const std::uint32_t end = first_seed + cases * rounds_asked_for().value_or(1);
  const Report whole = report_of(bytes);
  ASSERT_THAT(whole.rules,
              testing::Contains(testing::Field(&RuleResult::state, RuleState::triggered)));
  for (std::uint32_t seed = first_seed; seed < end; ++seed) {
    const std::string rest = filtered(bytes, Spoiler(seed, onset));
    if (rest.empty()) continue;
    const Report spoilt = report_of(rest);
    for (const RuleResult& rule : whole.rules) {
      if (rule.state != RuleState::triggered) continue;
      // What only the crash set off was sound until then, which is all that such a log claims.
      if (rule.findings[0].is_symptom && rule_in(spoilt, rule.id).reason.starts_with("sound until"))
        continue;
      EXPECT_NE(rule_in(spoilt, rule.id).state, RuleState::clear)
          << rule.id << " in a " << whole.files[0].format << ", seed " << seed << ": "
          << rule_in(spoilt, rule.id).reason;
    }
  }
}

class Guarantee : public testing::TestWithParam<std::size_t> {};

TEST_P(Guarantee, LostRecordsNeverClearARule) {
  const ScriptedFault& fault = scripted_faults()[GetParam()];
  const auto seed = static_cast<std::uint32_t>(6003 * GetParam());
  for (const Dress dress : fault.dresses) {
    if (dress == fault.dresses[GetParam() % fault.dresses.size()] || rounds_asked_for())
      expect_guarantee(log_of(dress, fault.script, fault.staging), fault_time, seed, 3);
  }
}

INSTANTIATE_TEST_SUITE_P(Faults, Guarantee,
                         testing::Range<std::size_t>(0, scripted_faults().size()),
                         [](const auto& each) {
                           return std::string(scripted_faults()[each.param].name);
                         });

TEST(GuaranteeOnRecordings, LostRecordsNeverClearARule) {
  SKIP_WITHOUT_SHARED();
  std::vector<std::string> paths = {test::shared_path("ardupilot/flights/motor_failure.tlog")};
  if (rounds_asked_for()) {
    paths.clear();
    for (const char* folder :
         {"ardupilot/flights", "corpus/dataflash", "corpus/tlog", "corpus/ulog"}) {
      for (std::string& path : test::list_folder(test::shared_path(folder))) {
        if (!path.ends_with(".json") && !path.ends_with(".tsv")) paths.push_back(std::move(path));
      }
    }
  }
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const std::string bytes = test::read_text(path);
    const Report report = report_of(bytes);
    if (report.causes.empty()) continue;
    const Cause& cause = report.causes[0];
    const log::BootSession& session = report.sessions[report.flights[cause.flight].session].logged;
    for (const log::Record& record : input_of(bytes).reader.records()) {
      const log::RecordTime time = session.time_of(record);
      if (!session.holds(record.offset) || time.basis != log::RecordTime::Basis::stamp) continue;
      expect_guarantee(bytes, filter_time(time.log_us) + cause.onset - time.seconds, 0, 6);
      break;
    }
  }
}

}  // namespace
}  // namespace mavloom::analysis
