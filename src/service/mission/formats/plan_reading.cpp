#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "mavloom/base/archive.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"
#include "service/mission/formats/formats.hpp"
#include "service/mission/formats/item_rows.hpp"
#include "service/mission/wire_item.hpp"
#include "service/other_format.hpp"

namespace mavloom::service {
namespace {

using FormatKind = base::FileFormat::Kind;

// A KMZ is a zip archive of one KML file and its pictures.
Result<Plan> parse_kmz(std::string_view bytes, std::string_view name, base::FileFormat format,
                       const DrawingOptions& drawing) {
  auto files = base::unpack(bytes, max_text_file_bytes);
  if (!files) return fail(files.error().within(name));
  const auto has_ending = [](std::string_view ending) {
    return [ending](const auto& file) { return base::to_lower(file.name).ends_with(ending); };
  };
  if (std::ranges::any_of(*files, has_ending(".shp")))
    format = {.name = "a shapefile in an archive"};
  std::erase_if(*files, std::not_fn(has_ending(".kml")));
  if (files->empty()) return fail(other_format_error(name, format, plan_file_words));
  if (files->size() > 1) {
    return fail(ErrorCode::unsupported,
                fmt::format("{} holds {} KML files; unpack it, and name one", name, files->size()));
  }
  return parse_kml(base::normalize_text(files->front().content), name, drawing);
}

Result<Plan> unless_drawing_is_asked(Result<Plan> plan, std::string_view name,
                                     const DrawingOptions& drawing, bool is_polygon) {
  const bool is_asked =
      !drawing.shape.empty() || drawing.height || (drawing.is_exclusion && !is_polygon);
  if (!plan || !is_asked) return plan;
  return fail(ErrorCode::invalid_argument,
              fmt::format("{}: --shape and --height are only for KML, and --exclusion for KML "
                          "and .poly",
                          name));
}

// A file that only begins like another format is tried first, as a title may look like anything.
Result<Plan> parse_plan_text(std::string_view text, std::string_view name,
                             const DrawingOptions& drawing) {
  const std::optional<base::FileFormat> format = base::identify_format(text);
  const std::string_view content =
      text.substr(std::min(text.find_first_not_of(" \t\n"), text.size()));
  const auto has = [&](std::string_view words) { return text.find(words) != text.npos; };
  if (content.starts_with('<')) {
    // A placemark's description may hold a whole web page.
    const std::size_t kml_at = text.find("<kml");
    const bool is_kml = kml_at != std::string_view::npos &&
                        base::to_lower(text.substr(0, kml_at)).find("<html") == std::string::npos;
    // GML names its shapes as KML does, but may put the latitude first or count in metres.
    if (!is_kml && has("opengis.net/gml"))
      return fail(other_format_error(name, {.name = "a GML file"}, plan_file_words));
    if (is_kml || (has("coordinates>") && (!format || format->kind != FormatKind::other)))
      return parse_kml(text, name, drawing);
  }
  const bool is_json = content.starts_with('{') || has("\"fileType\"");
  bool is_polygon = false;
  Result<Plan> plan =
      is_json ? parse_plan_json(text, name) : read_rows(text, name).and_then([&](const auto& rows) {
        if (auto waypoints = parse_waypoints(rows, name)) return *waypoints;
        return parse_points(rows, name, drawing.is_exclusion, is_polygon);
      });
  if (!plan && !format && !is_json && has("<kml"))
    return fail(ErrorCode::invalid_data,
                fmt::format("{}: text stands before the KML's first tag", name));
  const bool may_be_damaged_plan =
      is_json && (has("\"fileType\"") || has("\"mission\"") || has("\"items\""));
  if (!plan && format && format->kind != FormatKind::mission && !may_be_damaged_plan)
    return fail(other_format_error(name, *format, plan_file_words));
  return unless_drawing_is_asked(std::move(plan), name, drawing, is_polygon);
}

Result<Plan> parse_any_plan(std::string_view bytes, std::string_view name,
                            const DrawingOptions& drawing) {
  if (is_packed_list(bytes))
    return unless_drawing_is_asked(parse_packed_list(bytes, name), name, drawing, false);
  const std::optional<base::FileFormat> binary = binary_format_of(bytes);
  if (!binary) return parse_plan_text(base::normalize_text(bytes), name, drawing);
  if (binary->kind == FormatKind::packed) return parse_kmz(bytes, name, *binary, drawing);
  return fail(other_format_error(name, *binary, plan_file_words));
}

// Home is taken for a place on Earth, whatever command and frame its row has.
Plan without_unearthly_home(Plan plan) {
  if (!plan.home ||
      check_item({msg::MavCmd::nav_waypoint, msg::MavFrame::global, plan.home->params}))
    return plan;
  plan.home.reset();
  plan.notes.emplace_back("its home is no place on Earth, and is left out");
  return plan;
}

}  // namespace

Result<Plan> parse_plan(std::string_view bytes, std::string_view name,
                        const DrawingOptions& drawing) {
  return parse_any_plan(bytes, name, drawing).map(without_unearthly_home);
}

}  // namespace mavloom::service
