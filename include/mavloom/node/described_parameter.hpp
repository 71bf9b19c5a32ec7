#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/parameter_catalogue.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/service/parameter/value.hpp"

namespace mavloom::node {

/// Names, each of which may hold a shell's `*`, `?` and `[...]`. Case does not matter. An empty
/// list matches every name.
using ParameterPatterns = std::vector<std::string>;

/// Whether the pattern has no wildcards.
bool is_plain_name(std::string_view pattern);
bool matches_any(const ParameterPatterns& patterns, const std::string& name);

/// What is known of a parameter.
struct DescribedParameter {
  std::string name;
  std::optional<service::ParameterValue> value;  ///< Empty without a vehicle that has it.
  std::optional<service::ParameterValue> default_value;
  std::optional<autopilot::ParameterDescription> description;
};

/// The parameters of a catalogue that match, without a vehicle. It fails as `not_found`, with a
/// suggestion, if a pattern matches none.
Result<std::vector<DescribedParameter>> describe_parameters(
    const autopilot::ParameterCatalogue& catalogue, const ParameterPatterns& patterns);

/// Several lines for a person, safe in a terminal.
std::string to_text(const DescribedParameter& parameter);

/// Writes an object. It has the members of the description only if `with_description`.
void write_json(base::JsonWriter& json, const DescribedParameter& parameter, bool with_description);

}  // namespace mavloom::node
