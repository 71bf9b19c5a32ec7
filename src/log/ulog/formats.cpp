#include "log/ulog/formats.hpp"

#include <fmt/core.h>

#include "log/ulog/messages.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log::ulog {

struct Formats::Flattening {
  TypeStore& store;
  std::vector<RecordField> fields;
  std::size_t size = 0;
  std::size_t unpadded_size = 0;
  std::size_t written_size = 0;

  void add(std::string name, StoredType type, bool is_padding, bool is_nested) {
    const auto offset = static_cast<std::uint32_t>(size);
    size += size_of(type);
    if (!is_padding || is_nested) written_size = size;
    if (is_padding) return;
    fields.push_back({.name = std::move(name), .type = type, .offset = offset});
    unpadded_size = size;
  }
};

bool Formats::add(std::string_view text, TypeStore& store) {
  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(0, colon);
  if (fields_by_name_.contains(name) ||
      !store.allows(text_bytes_ + text.size(), max_text_bytes, "bytes of formats") ||
      !store.allows(fields_by_name_.size() + 1, TypeStore::max_types, "types")) {
    return false;
  }
  text_bytes_ += text.size();
  digest_ = digest_ * 31 + std::hash<std::string_view>()(text);
  fields_by_name_.emplace(name, std::make_shared<const std::string>(text.substr(colon + 1)));
  return true;
}

bool Formats::flatten(std::string_view name, const std::string& prefix, std::size_t depth,
                      Flattening& out) const {
  const auto format = fields_by_name_.find(name);
  if (format == fields_by_name_.end()) return false;
  if (!out.store.allows(depth, max_depth, "levels of nested formats")) return false;
  // Every step counts against the store's limit, so that no nesting makes this slow.
  const std::vector<std::string_view> declarations = base::split(*format->second, ';');
  if (depth == 0) out.fields.reserve(declarations.size());
  for (const std::string_view text : declarations) {
    if (text.empty() && out.store.reserve_fields(1)) continue;
    const auto declaration = parse_declaration(text);
    const std::size_t count = declaration ? declaration->array_size.value_or(1) : 0;
    if (!out.store.reserve_fields(std::max<std::size_t>(count, 1)) || !declaration) return false;
    const auto type = basic_type(declaration->type);
    const bool is_padding = declaration->name.starts_with("_padding");
    for (std::size_t i = 0; i < count; ++i) {
      std::string path = prefix;
      path += declaration->name;
      if (declaration->array_size) path.append(1, '[').append(std::to_string(i)).append(1, ']');
      if (out.size > max_body_size) return false;
      if (!out.store.allows(path.size(), max_field_name, "bytes in a field's name")) return false;
      if (type) {
        out.add(std::move(path), *type, is_padding, depth > 0);
      } else if (!flatten(declaration->type, path + '.', depth + 1, out)) {
        return false;
      }
    }
  }
  return true;
}

const Layout* Formats::layout_for(std::string_view name, std::uint8_t multi_id,
                                  TypeStore& store) const {
  if (!fields_by_name_.contains(name)) return nullptr;
  std::string key = fmt::format("{} {} {}", name, multi_id, digest_);
  if (const Layout* known = store.find(key)) return known->name.empty() ? nullptr : known;
  // A failure is stored too, as a type without a name, so that it is not tried again.
  Layout* layout = store.add(std::move(key));
  Flattening flat{store};
  if (layout == nullptr || !flatten(name, "", 0, flat)) return nullptr;

  layout->name = multi_id == 0 ? std::string(name) : fmt::format("{}#{}", name, multi_id);
  layout->multi_id = multi_id;
  layout->fields = std::move(flat.fields);
  layout->size = flat.size;
  layout->min_size = flat.unpadded_size;
  layout->written_size = flat.written_size;
  const RecordField* time = layout->field("timestamp");
  if (time != nullptr && time->type == StoredType::uint64) layout->set_time_field(time);
  layout->needs_inspection = (name == "vehicle_gps_position" || name == "sensor_gps") &&
                             layout->field("time_utc_usec") != nullptr;
  return layout;
}

}  // namespace mavloom::log::ulog
