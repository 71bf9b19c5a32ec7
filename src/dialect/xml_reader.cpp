#include "dialect/xml_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <pugixml.hpp>

#include "mavloom/base/text.hpp"

namespace mavloom::dialect {
namespace {

constexpr std::size_t max_fields = 255;
constexpr int command_parameters = 7;

bool is_named(pugi::xml_node node, std::string_view name) { return node.name() == name; }

std::string_view attribute_of(pugi::xml_node node, const char* name) {
  return base::trim(node.attribute(name).value());
}

bool flag_of(pugi::xml_node node, const char* name) {
  const std::string_view value = attribute_of(node, name);
  return value == "1" || base::equal_ignoring_case(value, "true");
}

bool is_name_character(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= 'a' && letter <= 'z');
}

std::optional<std::uint64_t> parse_digits(std::string_view digits, int radix) {
  std::uint64_t value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, radix);
  if (error != std::errc() || end != last) return {};
  return value;
}

/// "12", "-1", "0x0C", "0b1100" or "2**3".
std::optional<std::uint64_t> parse_entry_value(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) return parse_digits(text.substr(2), 16);
  if (text.starts_with("0b") || text.starts_with("0B")) return parse_digits(text.substr(2), 2);
  if (text.starts_with("2**")) {
    const auto power = parse_digits(text.substr(3), 10);
    if (!power || *power > 63) return {};
    return std::uint64_t{1} << *power;
  }
  if (text.starts_with('-')) return base::parse_integer(text);
  return parse_digits(text, 10);
}

class XmlReader {
 public:
  XmlReader(std::string_view path, TextStore& store, ClashChecker& clash_checker,
            IncludeHandler& includes)
      : store_(store), clash_checker_(clash_checker), includes_(includes), file_{.name = path} {}

  Result<DefinitionFile> read(std::string_view xml) {
    for (std::size_t at = 0; (at = xml.find('\n', at)) != std::string_view::npos; ++at) {
      line_ends_.push_back(static_cast<std::uint32_t>(at));
    }
    pugi::xml_document document;
    const auto parsed =
        document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) {
      return fail_at(place(parsed.offset),
                     fmt::format("malformed XML: {}", base::to_lower(parsed.description())));
    }
    if (auto done = read_root(document.document_element()); !done) return fail(done.error());
    return std::move(file_);
  }

 private:
  SourceLine place(std::ptrdiff_t offset) const {
    const auto next = std::lower_bound(line_ends_.begin(), line_ends_.end(), offset);
    return {file_.name, static_cast<std::size_t>(next - line_ends_.begin()) + 1};
  }
  SourceLine place(pugi::xml_node node) const { return place(node.offset_debug()); }

  /// Calls `read_child` for each `<tag>`. An unknown element is commentary, such as
  /// `<description>`, unless it has a name: that is a definition misspelt or misplaced.
  template <class Read>
  Result<> for_each(pugi::xml_node parent, std::string_view tag, Read read_child) {
    for (const pugi::xml_node child : parent.children()) {
      if (is_named(child, tag)) {
        if (auto done = read_child(child); !done) return done;
      } else if (!child.attribute("name").empty()) {
        return fail_at(place(child), fmt::format("unexpected <{:.40}> in <{}>; expected <{}>",
                                                 child.name(), parent.name(), tag));
      }
    }
    return {};
  }

  Result<std::string_view> name_of(pugi::xml_node node) {
    const std::string_view name = attribute_of(node, "name");
    if (name.empty()) return fail_at(place(node), fmt::format("<{}> has no name", node.name()));
    if (name.size() > max_name_length ||
        !std::all_of(name.begin(), name.end(), is_name_character)) {
      return fail_at(place(node),
                     fmt::format("the name '{}' must be at most {} letters, digits and underscores",
                                 name.substr(0, max_name_length), max_name_length));
    }
    return store_.emplace_back(name);
  }

  /// Free text, such as units. It is kept to one printable line.
  std::string_view text_of(pugi::xml_node node, const char* attribute) {
    std::string text(attribute_of(node, attribute).substr(0, max_name_length));
    if (text.empty()) return {};
    std::replace(text.begin(), text.end(), '\t', ' ');
    return store_.emplace_back(base::printable(text));
  }

  Result<> read_root(pugi::xml_node root) {
    if (!is_named(root, "mavlink")) {
      return fail_at(place(root),
                     fmt::format("not a MAVLink dialect: the root element is <{:.40}>, "
                                 "not <mavlink>",
                                 root.name()));
    }
    if (const pugi::xml_node extra = root.next_sibling()) {
      return fail_at(place(extra), "malformed XML: more follows </mavlink>");
    }
    for (const pugi::xml_node node : root.children("include")) {
      const std::string_view name = store_.emplace_back(base::trim(node.text().get()));
      if (name.empty()) return fail_at(place(node), "<include> names no file");
      file_.includes.push_back(name);
      if (auto done = includes_.include(name, place(node)); !done) return done;
    }
    for (const pugi::xml_node section : root.children()) {
      if (auto done = read_section(section); !done) return done;
    }
    return {};
  }

  Result<> read_section(pugi::xml_node section) {
    if (is_named(section, "enums")) {
      return for_each(section, "enum", [this](pugi::xml_node node) { return read_enum(node); });
    }
    if (is_named(section, "messages")) {
      return for_each(section, "message",
                      [this](pugi::xml_node node) { return read_message(node); });
    }
    if (section.attribute("name").empty() && section.first_child().attribute("name").empty()) {
      return {};
    }
    return fail_at(place(section),
                   fmt::format("unexpected <{:.40}>; definitions belong in <enums> or <messages>",
                               section.name()));
  }

  Result<> read_enum(pugi::xml_node node) {
    const auto name = name_of(node);
    if (!name) return fail(name.error());
    file_.enums.push_back({.name = *name, .is_bitmask = flag_of(node, "bitmask")});
    return for_each(node, "entry",
                    [this](pugi::xml_node entry) { return read_entry(entry, file_.enums.back()); });
  }

  Result<> read_entry(pugi::xml_node node, Enum& enumeration) {
    const auto name = name_of(node);
    if (!name) return fail(name.error());
    const std::string_view spelling = attribute_of(node, "value");
    const auto value = node.attribute("value").empty() ? clash_checker_.next_value(enumeration)
                                                       : parse_entry_value(spelling);
    if (!value) {
      return fail_at(place(node), fmt::format("the value '{}' of {} is not a 64-bit whole number",
                                              spelling.substr(0, max_name_length), *name));
    }
    EnumEntry entry{.name = *name, .value = *value};
    for (const pugi::xml_node parameter : node.children("param")) {
      const int index = parameter.attribute("index").as_int();
      const std::string_view label = text_of(parameter, "label");
      if (label.empty() || index < 1 || index > command_parameters) continue;
      entry.parameters.push_back(
          {index, label, text_of(parameter, "units"), text_of(parameter, "enum")});
    }
    enumeration.entries.push_back(std::move(entry));
    return clash_checker_.add(enumeration, enumeration.entries.back(), place(node));
  }

  Result<> read_message(pugi::xml_node node) {
    const auto name = name_of(node);
    if (!name) return fail(name.error());
    const std::string_view spelling = attribute_of(node, "id").substr(0, max_name_length);
    const auto id = base::parse_integer(spelling);
    if (!id || *id < 0 || *id > max_message_id) {
      return fail_at(place(node),
                     fmt::format("the id '{}' of {} must be a number from 0 to {} (24 bits)",
                                 spelling, *name, max_message_id));
    }
    Message message{.name = *name, .file = file_.name};
    message.spec.id = static_cast<wire::MessageId>(*id);
    const pugi::xml_node marker = node.child("extensions");
    if (!marker.child("field").empty()) {
      return fail_at(place(marker), "<extensions/> is an empty marker; put the fields after it");
    }
    auto done = for_each(node, "field", [&](pugi::xml_node field) {
      return read_field(field, !marker.empty() && marker.offset_debug() < field.offset_debug(),
                        message);
    });
    if (!done) return done;
    if (done = lay_out(message); !done) return fail_at(place(node), done.error().message);
    file_.messages.push_back(std::move(message));
    return clash_checker_.add(file_.messages.back(), place(node));
  }

  Result<> read_field(pugi::xml_node node, bool is_extension, Message& message) {
    const auto name = name_of(node);
    if (!name) return fail(name.error());
    if (message.field(*name) != nullptr) {
      return fail_at(place(node), fmt::format("duplicate field {} in {}", *name, message.name));
    }
    if (message.fields.size() == max_fields) {
      return fail_at(place(node), fmt::format("message {} has more than {} fields, so its payload "
                                              "is over 255 bytes",
                                              message.name, max_fields));
    }
    Field field{.name = *name,
                .units = text_of(node, "units"),
                .enum_name = text_of(node, "enum"),
                .invalid_text = text_of(node, "invalid"),
                .is_extension = is_extension,
                .is_instance = flag_of(node, "instance"),
                .is_bitmask = attribute_of(node, "display") == "bitmask"};
    const std::string_view type = attribute_of(node, "type").substr(0, max_name_length);
    if (auto done = parse_field_type(type, field); !done) {
      return fail_at(place(node),
                     fmt::format("field {}.{}: {}", message.name, *name, done.error().message));
    }
    message.fields.push_back(field);
    return {};
  }

  TextStore& store_;
  ClashChecker& clash_checker_;
  IncludeHandler& includes_;
  DefinitionFile file_;
  std::vector<std::uint32_t> line_ends_;
};

}  // namespace

Result<DefinitionFile> read_xml(std::string_view path, std::string_view xml, TextStore& store,
                                ClashChecker& clash_checker, IncludeHandler& includes) {
  return XmlReader(path, store, clash_checker, includes).read(xml);
}

}  // namespace mavloom::dialect
