#include "autopilot/metadata_json.hpp"

#include "mavloom/autopilot/metadata.hpp"

namespace mavloom::autopilot {
namespace {

// Nesting is limited because each level takes the parser about a hundred bytes for one of input.
// PX4's files have ten levels.
constexpr int max_metadata_depth = 64;

}  // namespace

bool is_nested_too_deeply(std::string_view json) {
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < json.size() && depth <= max_metadata_depth; ++at) {
    const char letter = json[at];
    if (letter == '"') {
      is_in_string = !is_in_string;
    } else if (is_in_string) {
      if (letter == '\\') ++at;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return depth > max_metadata_depth;
}

Result<nlohmann::json> parse_metadata_json(std::string_view file) {
  const Result<std::string> text = unpack_metadata(file);
  if (!text) return fail(text.error());
  if (is_nested_too_deeply(*text)) {
    return fail(ErrorCode::limit_exceeded, "the metadata is nested deeper than the limit of " +
                                               std::to_string(max_metadata_depth));
  }
  nlohmann::json json = nlohmann::json::parse(*text, nullptr, false);
  if (!json.is_object()) return fail(ErrorCode::invalid_data, "the metadata is not a JSON object");
  return Result<nlohmann::json>(tl::in_place, std::move(json));
}

const nlohmann::json& json_member(const nlohmann::json& object, std::string_view name) {
  static const nlohmann::json absent;
  const auto found = object.find(name);
  return found == object.end() ? absent : *found;
}

const nlohmann::json::object_t& json_members(const nlohmann::json& object, std::string_view name) {
  static const nlohmann::json::object_t absent;
  const auto* members = json_member(object, name).get_ptr<const nlohmann::json::object_t*>();
  return members == nullptr ? absent : *members;
}

const nlohmann::json::array_t& json_elements(const nlohmann::json& object, std::string_view name) {
  static const nlohmann::json::array_t absent;
  const auto* elements = json_member(object, name).get_ptr<const nlohmann::json::array_t*>();
  return elements == nullptr ? absent : *elements;
}

std::string json_text(const nlohmann::json& object, std::string_view name) {
  const auto* text = json_member(object, name).get_ptr<const std::string*>();
  return text == nullptr ? std::string() : *text;
}

}  // namespace mavloom::autopilot
