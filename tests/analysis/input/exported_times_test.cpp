#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "analysis/scripted_flight.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/export/records.hpp"

namespace mavloom::analysis {
namespace {

std::map<std::uint64_t, nlohmann::json> exported_by_offset(const std::string& bytes) {
  std::string lines;
  const auto append = [&](std::string_view text) -> Result<> {
    lines += text;
    return {};
  };
  EXPECT_TRUE(exports::write_records(
      input_of(bytes).reader, append,
      {.format = exports::RecordFormat::json_lines, .adds_session_times = true}));
  std::map<std::uint64_t, nlohmann::json> records;
  for (const std::string_view line : base::split(lines, '\n')) {
    if (line.empty()) continue;
    nlohmann::json record = nlohmann::json::parse(line);
    const auto offset = record["offset"].get<std::uint64_t>();
    records[offset] = std::move(record);
  }
  return records;
}

TEST(ExportedTimes, AreThoseOfTheEvidence) {
  for (const Dress dress : all_dresses) {
    const std::string bytes = log_of(dress);
    const Report report = report_of(bytes);
    const auto records = exported_by_offset(bytes);
    std::vector<Evidence> quoted;
    for (const ModeChange& change : report.sessions.at(0).modes) quoted.push_back(change.evidence);
    for (const LoggedNotice& notice : report.sessions[0].notices) quoted.push_back(notice.evidence);
    EXPECT_FALSE(quoted.empty());
    for (const Evidence& evidence : quoted) {
      const nlohmann::json& record = records.at(evidence.offset);
      EXPECT_EQ(record["session"], 0);
      EXPECT_NEAR(record["session_time_s"].get<double>(), evidence.time, 1e-6) << record;
    }
  }
}

}  // namespace
}  // namespace mavloom::analysis
