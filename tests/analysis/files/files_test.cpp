#include <gmock/gmock.h>

#include <atomic>
#include <new>
#include <stdexcept>

#include "analysis/scripted_flight.hpp"
#include "mavloom/analysis/batch.hpp"
#include "mavloom/analysis/thresholds.hpp"
#include "mavloom/analysis/verdict_text.hpp"
#include "mavloom/analysis/verification.hpp"
#include "support/files.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::analysis {
namespace {

TEST(ThresholdFile, GivesOverrides) {
  const test::TempFolder folder;
  const auto overrides = read_thresholds(
      folder.write("limits.ini", "[Vibration.High]\r\nthreshold = 45 # m/s2\r\nhold = 2\r\n"));
  ASSERT_TRUE(overrides) << overrides.error().message;
  ASSERT_EQ(overrides->size(), 1U);
  EXPECT_EQ(overrides->front().rule, "vibration.high");
  EXPECT_EQ(overrides->front().threshold, 45);
  EXPECT_EQ(overrides->front().hold, 2);
}

TEST(ThresholdFile, OfTheDefaultsChangesNothing) {
  EXPECT_THAT(default_thresholds_text(), testing::HasSubstr("\n[vibration.high]\n"));
  EXPECT_THAT(parse_thresholds(default_thresholds_text(), "defaults").value(), testing::IsEmpty());
}

TEST(ThresholdFile, NamesTheLineOfAnError) {
  EXPECT_THAT(parse_thresholds("\n[no.rule]\n", "f", "; a hint").error().message,
              testing::AllOf(testing::StartsWith("f:2: "), testing::EndsWith("; a hint")));
  EXPECT_THAT(parse_thresholds("[vibration.high]\nhold = 2 s\n", "f").error().message,
              testing::StartsWith("f:2: '2 s' is no number"));
}

std::string shaking_log() {
  return log_of(Dress::dataflash, [](Moment& now) {
    if (now.is_faulty()) now.vibration = 2;
  });
}

TEST(StoredReport, IsConfirmedOnlyByItsOwnLogAndValues) {
  const std::string bytes = shaking_log();
  const std::vector<Input> logs{input_of(bytes)};
  auto stored = parse_stored_report(to_json(report_of(bytes)));
  ASSERT_TRUE(stored) << stored.error().message;
  const Verification right = verify_report(*stored, logs).value();
  EXPECT_TRUE(right.is_confirmed());
  ASSERT_GT(right.logs.at(0).quote_count, 0U);

  const std::string longer = bytes + "more";
  const Verification other = verify_report(*stored, std::vector{input_of(longer)}).value();
  EXPECT_FALSE(other.is_confirmed());
  EXPECT_THAT(to_text(other), testing::HasSubstr("SHA-256 differs from the report's"));

  stored->logs[0].evidence[0].field = "Invented";
  const Verification wrong = verify_report(*stored, logs).value();
  EXPECT_FALSE(wrong.is_confirmed());
  ASSERT_EQ(wrong.logs[0].wrong_quotes.size(), 1U);
  EXPECT_EQ(wrong.logs[0].wrong_quotes[0].evidence.field, "Invented");
  EXPECT_EQ(verify_report(*stored, {}).error().code, ErrorCode::invalid_argument);
}

TEST(StoredReport, TakesOnlyEvidenceForQuotes) {
  const auto stored = parse_stored_report(R"({"version": 1, "files": [{"name": "\\",
      "sha256": "\"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["}],
      "parameter_changes": [{"name": "A", "value": 1, "file": 0, "offset": 5, "length": 9}],
      "modes": [{"evidence": {"file": 0, "offset": 7, "length": 9, "message": "M",
                              "field": "F", "value": 2}}]})");
  ASSERT_TRUE(stored) << stored.error().message;
  ASSERT_EQ(stored->logs.at(0).evidence.size(), 1U);
  EXPECT_EQ(stored->logs[0].evidence[0].offset, 7U);
}

TEST(StoredReport, WithoutALogConfirmsNothing) {
  const auto empty = parse_stored_report(R"({"version": 1, "files": []})");
  EXPECT_FALSE(verify_report(empty.value(), {})->is_confirmed());
  EXPECT_EQ(parse_stored_report(R"({"version": 2})").error().message, "its version is not 1");
  EXPECT_EQ(parse_stored_report(std::string(99, '[')).error().message,
            "it is nested more than 32 deep");
}

TEST(VerdictText, NamesTheTriggeredRuleAndOnRequestTheOthers) {
  const Report report = report_of(shaking_log());
  EXPECT_THAT(verdict_text(report), testing::ContainsRegex("vibration.high +triggered at 35"));
  EXPECT_THAT(verdict_text(report), testing::Not(testing::HasSubstr(" clear: ")));
  EXPECT_THAT(verdict_text(report, {.lists_every_rule = true}), testing::HasSubstr(" clear: "));
  EXPECT_THAT(verdict_lines(report), testing::HasSubstr(": flight 1, 55 s: "));
}

class LogBatch : public testing::Test {
 protected:
  std::vector<std::string> write_logs(int count) {
    const auto bytes = test::TlogBuilder().add({.payload = {5, 0, 0, 0, 2, 3, 1, 4, 3}}).bytes;
    for (int i = 0; i < count; ++i) folder_.write(std::to_string(100 + i) + ".tlog", bytes);
    return find_logs({folder_.path()}).value();
  }

  static std::string name_in(const Report& report) { return report.files.at(0).name; }

  test::TempFolder folder_;
};

TEST_F(LogBatch, FindsLogsInAndBelowAFolder) {
  EXPECT_EQ(find_logs({folder_.path()}).error().code, ErrorCode::not_found);
  for (const char* name : {"b.ULG", "a/c.bin", "notes.txt"}) folder_.write(name, "x");
  EXPECT_THAT(find_logs({"named", folder_.path()}).value(),
              testing::ElementsAre("named", folder_.path("a/c.bin"), folder_.path("b.ULG")));
}

TEST_F(LogBatch, DeliversInOrderAndGoesOnAfterAFailure) {
  std::vector<std::string> paths = write_logs(20);
  paths[3] = folder_.path("missing.tlog");
  const auto render = [&](const Report& report) {
    if (name_in(report) == paths[5]) throw std::bad_alloc();
    return name_in(report);
  };
  std::vector<std::string> got;
  const auto take = [&](const std::string& path, const Result<std::string>& text) {
    EXPECT_EQ(path, paths[got.size()]);
    got.push_back(text ? *text : std::string(to_string(text.error().code)));
    return true;
  };
  const BatchCounts counts = analyze_batch(paths, take, {.jobs = 4, .render = render});
  EXPECT_EQ(counts.delivered, 20U);
  EXPECT_EQ(counts.failed, 2U);
  paths[3] = "not_found";
  paths[5] = "out_of_memory";
  EXPECT_EQ(got, paths);
}

TEST_F(LogBatch, StopsWhenToldAndWorksOnlyAFewLogsAhead) {
  std::atomic<int> rendered = 0;
  const auto render = [&](const Report& /*report*/) { return std::to_string(++rendered); };
  const BatchCounts counts =
      analyze_batch(write_logs(60), [](const auto&, const auto&) { return false; },
                    {.jobs = 2, .render = render});
  EXPECT_EQ(counts.delivered, 1U);
  EXPECT_LE(rendered, 32);
}

TEST_F(LogBatch, PassesOnWhatTheSinkThrows) {
  const auto refuse = [](const auto&, const auto&) -> bool { throw std::runtime_error("no"); };
  EXPECT_THROW(analyze_batch(write_logs(60), refuse, {.jobs = 2}), std::runtime_error);
}

}  // namespace
}  // namespace mavloom::analysis
