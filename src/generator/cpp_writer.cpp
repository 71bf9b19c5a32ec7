#include "generator/cpp_writer.hpp"

#include <fmt/core.h>

#include <functional>

#include "generator/names.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::generator {
namespace {

constexpr std::string_view prelude_text = R"(#pragma once

// Every generated header includes this one. A build system is told only of this, so it changes
// whenever any of them does: {:016x}.

#include "mavloom/wire/field_codec.hpp"
#include "mavloom/wire/message_spec.hpp"
)";

constexpr std::string_view table_source_text = R"(namespace {{

constexpr ::std::array<::mavloom::wire::MessageSpec, {count}> all_specs = {{{{
{specs}}}}};

constexpr auto spec_index = [] {{
  ::std::array<::std::uint16_t, ::mavloom::wire::MessageTable::index_size(all_specs)> slots{{}};
  ::mavloom::wire::MessageTable::build_index(all_specs, slots);
  return slots;
}}();

constexpr ::mavloom::wire::MessageTable spec_table(all_specs, spec_index);

}}  // namespace

const ::mavloom::wire::MessageTable& {function}() {{ return spec_table; }}
)";

class CppWriter {
 public:
  CppWriter(const dialect::Dialect& dialect, const CppOptions& options)
      : dialect_(dialect), options_(options), folder_(options.folder + "/messages") {}

  CppFiles write() {
    // Messages take their names first, so it is an enum that is renamed if the two clash.
    std::vector<CppType> messages;
    for (const auto& message : dialect_.messages()) messages.push_back(claim(message.name, ""));
    for (const dialect::Enum& enumeration : dialect_.enums()) add_enum(enumeration);
    for (std::size_t i = 0; i < messages.size(); ++i) {
      add_message(dialect_.messages()[i], messages[i]);
    }
    add_table();
    add_umbrella(messages);
    add_prelude();
    return std::move(files_);
  }

 private:
  CppType claim(std::string_view xml_name, std::string_view subfolder) {
    const std::string stem = fmt::format("{}/{}{}", folder_, subfolder, base::to_lower(xml_name));
    return {types_.claim(type_identifier(xml_name)), headers_.claim(stem) + ".hpp"};
  }

  static std::string include_line(std::string_view header) {
    return fmt::format("#include \"{}\"\n", header);
  }

  static std::string in_namespace(std::string_view name, std::string_view body) {
    return fmt::format("\nnamespace {0} {{\n\n{1}\n}}  // namespace {0}\n", name, body);
  }

  std::string prelude_header() const { return folder_ + "/detail/prelude.hpp"; }

  void add_header(const std::string& path, std::string_view includes, std::string_view body) {
    files_[path] = fmt::format("{}#pragma once\n\n{}{}{}", banner, include_line(prelude_header()),
                               includes, body);
  }

  void add_enum(const dialect::Enum& enumeration) {
    const CppType& type = enums_[&enumeration] = claim(enumeration.name, "enums/");
    add_header(type.header, "",
               in_namespace(options_.name_space, write_enum(enumeration, type.name, dialect_)));
  }

  void add_message(const dialect::Message& message, const CppType& type) {
    std::set<std::string> needed;
    for (const dialect::Field& field : message.fields) {
      if (has_enum_type(field)) needed.insert(enums_.at(field.enumeration).header);
    }
    std::string includes;
    for (const std::string& header : needed) includes += include_line(header);
    add_header(type.header, includes,
               in_namespace(options_.name_space, write_message(message, type.name, enums_)));
  }

  void add_table() {
    const std::string header = options_.folder + "/message_table.hpp";
    const std::string declaration = fmt::format(
        "/// The specs of all these messages, in constant memory.\n"
        "const ::mavloom::wire::MessageTable& {}();\n",
        options_.table_function);
    add_header(header, include_line("mavloom/wire/message_table.hpp"),
               in_namespace(options_.table_namespace, declaration));

    std::string specs;
    for (const dialect::Message& message : dialect_.messages()) {
      specs += fmt::format("    {},  // {}\n", write_spec(message.spec), message.name);
    }
    const std::string body =
        fmt::format(fmt::runtime(table_source_text), fmt::arg("count", dialect_.messages().size()),
                    fmt::arg("specs", specs), fmt::arg("function", options_.table_function));
    files_["message_table.cpp"] = fmt::format("{}{}{}", banner, include_line(header),
                                              in_namespace(options_.table_namespace, body));
  }

  void add_umbrella(const std::vector<CppType>& messages) {
    std::string includes = include_line(options_.folder + "/message_table.hpp");
    for (const dialect::Enum& each : dialect_.enums())
      includes += include_line(enums_[&each].header);
    std::string list;
    for (const CppType& type : messages) {
      includes += include_line(type.header);
      list += fmt::format("{}\n    {}", list.empty() ? "" : ",", type.name);
    }
    const std::string body = fmt::format(
        "/// Every message, by id: `AllMessages<std::tuple>`.\n"
        "template <template <class...> class MessageList>\nusing AllMessages = MessageList<{}>;\n",
        list);
    add_header(folder_ + ".hpp", includes, in_namespace(options_.name_space, body));
  }

  void add_prelude() {
    std::size_t fingerprint = 0;
    for (const auto& [path, content] : files_) {
      fingerprint = fingerprint * 31 + std::hash<std::string>()(content);
    }
    files_[prelude_header()] = std::string(banner) + fmt::format(prelude_text, fingerprint);
  }

  const dialect::Dialect& dialect_;
  const CppOptions& options_;
  std::string folder_;
  Scope types_{"AllMessages", "MessageList"};
  Scope headers_;
  EnumTypes enums_;
  CppFiles files_;
};

}  // namespace

CppFiles write_cpp(const dialect::Dialect& dialect, const CppOptions& options) {
  return CppWriter(dialect, options).write();
}

}  // namespace mavloom::generator
