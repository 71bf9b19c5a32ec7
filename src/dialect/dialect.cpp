#include "mavloom/dialect/dialect.hpp"

#include <algorithm>

#include "dialect/definitions.hpp"
#include "dialect/table_text.hpp"
#include "dialect/xml_loader.hpp"

namespace mavloom::dialect {

struct Dialect::Content {
  explicit Content(Definitions definitions);

  const Enum* find_enum(std::string_view name) const {
    const auto found = std::partition_point(enums.begin(), enums.end(),
                                            [&](const Enum& each) { return each.name < name; });
    return found != enums.end() && found->name == name ? &*found : nullptr;
  }

  TextStore text;
  std::vector<std::string> xml_paths;
  std::vector<Enum> enums;
  std::vector<Message> messages;
  std::vector<const Message*> by_name;
  std::vector<wire::MessageSpec> specs;  ///< In the order of `messages`.
  std::vector<std::uint16_t> index;
  wire::MessageTable table{{}, {}};
};

Dialect::Content::Content(Definitions definitions)
    : text(std::move(definitions.text)),
      xml_paths(std::move(definitions.xml_paths)),
      enums(merge_enums(definitions.files)),
      messages(merge_messages(definitions.files)) {
  for (Message& message : messages) {
    for (Field& field : message.fields) {
      if (!field.enum_name.empty()) field.enumeration = find_enum(field.enum_name);
      if (field.enumeration != nullptr && field.enumeration->is_bitmask) field.is_bitmask = true;
      field.invalid = resolve_invalid(field);
    }
    by_name.push_back(&message);
    specs.push_back(message.spec);
  }
  std::sort(by_name.begin(), by_name.end(),
            [](const Message* left, const Message* right) { return left->name < right->name; });
  index.resize(wire::MessageTable::index_size(specs));
  wire::MessageTable::build_index(specs, index);
  table = {specs, index};
}

const Field* Message::field(std::string_view field_name) const {
  for (const Field& each : fields) {
    if (each.name == field_name) return &each;
  }
  return nullptr;
}

const Dialect& Dialect::builtin() {
  // Never destroyed, so that other threads and destructors can use it while the program exits.
  static const auto* const dialect =
      new Dialect(std::make_shared<Content>(Definitions{.files = builtin_files()}));
  return *dialect;
}

Result<Dialect> Dialect::load(std::span<const std::string> xml_paths, Base base) {
  if (xml_paths.empty() && base == Base::builtin) return builtin();
  auto definitions = load_xml(xml_paths, base);
  if (!definitions) return fail(definitions.error());
  return Dialect(std::make_shared<Content>(std::move(*definitions)));
}

Result<Dialect> Dialect::load(const std::string& xml_path, Base base) {
  return load(std::span(&xml_path, 1), base);
}

const wire::MessageTable& Dialect::table() const { return content_->table; }

const Message* Dialect::message(wire::MessageId id) const {
  const wire::MessageSpec* spec = content_->table.find(id);
  return spec == nullptr ? nullptr : &content_->messages[spec - content_->specs.data()];
}

std::string Dialect::message_name(wire::MessageId id) const {
  const Message* known = message(id);
  return known != nullptr ? std::string(known->name) : std::to_string(id);
}

const Message* Dialect::message(std::string_view name) const {
  const auto& sorted = content_->by_name;
  const auto found = std::partition_point(sorted.begin(), sorted.end(),
                                          [&](const Message* each) { return each->name < name; });
  return found != sorted.end() && (*found)->name == name ? *found : nullptr;
}

const Enum* Dialect::enumeration(std::string_view name) const { return content_->find_enum(name); }
std::span<const Message> Dialect::messages() const { return content_->messages; }
std::span<const Enum> Dialect::enums() const { return content_->enums; }
std::span<const std::string> Dialect::xml_paths() const { return content_->xml_paths; }

}  // namespace mavloom::dialect
