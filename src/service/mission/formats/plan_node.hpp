#pragma once

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "mavloom/service/mission/item.hpp"
#include "service/mission/wire_item.hpp"

namespace mavloom::service {

/// A JSON value with its path, for messages. A value of the wrong kind throws, and
/// `parse_plan_json` catches that.
class PlanNode {
 public:
  PlanNode(const nlohmann::json& json, std::string path) : json_(&json), path_(std::move(path)) {}

  [[noreturn]] void refuse(std::string_view cause) const {
    throw std::runtime_error(fmt::format("{}: {}", path_.empty() ? "the plan" : path_, cause));
  }

  bool has(const char* key) const { return json_->contains(key) && !json_->at(key).is_null(); }

  PlanNode operator[](const char* key) const {
    if (!has(key)) refuse(fmt::format("'{}' is missing", key));
    return {json_->at(key), path_.empty() ? key : path_ + '.' + key};
  }

  std::vector<PlanNode> elements() const {
    if (!json_->is_array()) refuse("expected a list");
    if (json_->size() > max_mission_items) refuse("there are over 65,535 items");
    std::vector<PlanNode> nodes;
    for (const nlohmann::json& element : *json_)
      nodes.emplace_back(element, fmt::format("{}[{}]", path_, nodes.size()));
    return nodes;
  }
  std::vector<PlanNode> elements_of(const char* key) const {
    return has(key) ? (*this)[key].elements() : std::vector<PlanNode>();
  }

  double number() const {
    if (!json_->is_number() && !json_->is_null()) refuse("expected a number");
    return json_->is_null() ? std::nan("") : json_->get<double>();
  }
  double number_between(double min, double max) const {
    if (!(number() >= min && number() <= max))
      refuse(fmt::format("expected a number from {} to {}", min, max));
    return number();
  }
  double number_or(const char* key, double fallback) const {
    return has(key) ? (*this)[key].number() : fallback;
  }

  int whole(int max) const {
    const double value = number();
    if (!(value >= 0 && value <= max) || value != std::trunc(value)) {
      refuse(fmt::format("expected a whole number from 0 to {}", max));
    }
    return static_cast<int>(value);
  }

  std::vector<double> numbers(std::size_t least, std::size_t most) const {
    std::vector<double> values;
    for (const PlanNode& element : elements()) values.push_back(element.number());
    if (values.size() < least || values.size() > most)
      refuse(fmt::format("expected {} numbers", most));
    values.resize(most);
    return values;
  }

  bool flag_or(const char* key, bool fallback) const {
    if (has(key) && !json_->at(key).is_boolean()) (*this)[key].refuse("expected true or false");
    return has(key) ? json_->at(key).get<bool>() : fallback;
  }

  std::string text() const {
    if (!json_->is_string()) refuse("expected text");
    return json_->get<std::string>();
  }

  std::string text_or_empty(const char* key) const { return has(key) ? (*this)[key].text() : ""; }

  /// Words a remark on this value for the plan's notes.
  std::string note(std::string_view remark) const { return fmt::format("{}: {}", path_, remark); }

  autopilot::MissionItem checked(const autopilot::MissionItem& item) const {
    if (const Result<> fits = check_item(item); !fits) refuse(fits.error().message);
    return item;
  }

  autopilot::MissionItem point(msg::MavCmd command, msg::MavFrame frame, double param1 = 0) const {
    const std::vector<double> at = numbers(2, 3);
    if (std::isnan(at[0]) || std::isnan(at[1])) refuse("expected a latitude and a longitude");
    return checked({command, frame, {param1, 0, 0, 0, at[0], at[1], at[2]}});
  }

 private:
  const nlohmann::json* json_;
  std::string path_;
};

}  // namespace mavloom::service
