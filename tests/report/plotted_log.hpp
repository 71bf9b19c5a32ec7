#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "mavloom/report/flight_data.hpp"
#include "support/files.hpp"

namespace mavloom::test {

/// Plots expressions of a log's first session, with every record of its first 40 seconds.
class PlottedLog {
 public:
  explicit PlottedLog(const std::string& bytes)
      : data_(reports::FlightData::read(
                  {log::Reader::open(folder_.write("log", bytes)).value(), "log"})
                  .value()) {}

  nlohmann::json streams() {
    return nlohmann::json::parse(data_.answer("streams", {{"session", "0"}}).value());
  }

  nlohmann::json curve(const std::string& expression, reports::QueryValues more = {}) {
    const auto answer = ask(expression, std::move(more));
    EXPECT_TRUE(answer) << expression << ": " << answer.error().message;
    return nlohmann::json::parse(answer.value());
  }

  nlohmann::json values(const std::string& expression) { return curve(expression)["values"]; }

  std::string refusal(const std::string& expression) {
    const auto answer = ask(expression, {});
    if (answer) return "answered";
    EXPECT_EQ(answer.error().code, ErrorCode::invalid_argument);
    return answer.error().message;
  }

 private:
  Result<std::string> ask(const std::string& expression, reports::QueryValues values) {
    values.insert({{"session", "0"},
                   {"expression", expression},
                   {"from", "-1"},
                   {"to", "40"},
                   {"buckets", "1000"}});
    return data_.answer("curve", values);
  }

  TempFolder folder_;
  reports::FlightData data_;
};

}  // namespace mavloom::test
