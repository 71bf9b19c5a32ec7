#include <fmt/core.h>

#include <cstdio>

#include "dialect/table_text.hpp"
#include "dialect/xml_loader.hpp"
#include "generator/cpp_writer.hpp"
#include "generator/names.hpp"
#include "generator/output.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::generator {
namespace {

using dialect::Dialect;

constexpr std::string_view usage = R"(Usage:
  mavloom-generate messages XML NAMESPACE FOLDER   write typed C++ messages for a dialect
  mavloom-generate builtin FOLDER                  write the library's own typed messages
  mavloom-generate table XML FILE                  write a table such as definitions/all.table
)";

Result<> generate_builtin(const std::string& root) {
  const CppOptions options{"mavloom::msg", "mavloom", "mavloom::wire", "builtin_messages"};
  return update_files(root, write_cpp(Dialect::builtin(), options), "mavloom/messages");
}

Result<> generate_messages(const std::string& xml, const std::string& name_space,
                           const std::string& root) {
  if (!is_namespace_name(name_space) || name_space == "mavloom") {
    return fail(ErrorCode::invalid_argument,
                fmt::format("'{}' cannot be the namespace; use one such as acme or acme::link",
                            base::printable(name_space)));
  }
  const auto loaded = Dialect::load(xml, Dialect::Base::nothing);
  if (!loaded) return fail(loaded.error());

  std::string folder = name_space;
  for (std::size_t at; (at = folder.find("::")) != std::string::npos;)
    folder.replace(at, 2, 1, '/');
  CppFiles files = write_cpp(*loaded, {name_space, folder, name_space, "message_table"});
  files["messages.d"] = dependency_rule(root + "/messages.stamp", loaded->xml_paths());
  return update_files(root, files, folder + "/messages");
}

Result<> generate_table(const std::string& xml, const std::string& path) {
  const auto loaded = dialect::load_xml({&xml, 1}, Dialect::Base::nothing);
  if (!loaded) return fail(loaded.error());
  return update_file(path, write_table(loaded->files));
}

int run(const std::vector<std::string>& words) {
  const std::string command = words.empty() ? "" : words[0];
  Result<> done;
  if (command == "messages" && words.size() == 4) {
    done = generate_messages(words[1], words[2], words[3]);
  } else if (command == "builtin" && words.size() == 2) {
    done = generate_builtin(words[1]);
  } else if (command == "table" && words.size() == 3) {
    done = generate_table(words[1], words[2]);
  } else {
    const bool asked = command == "--help" || command == "-h";
    fmt::print(asked ? stdout : stderr, "{}", usage);
    return asked ? 0 : 2;
  }
  if (!done) fmt::print(stderr, "{}\n", done.error().message);
  return done ? 0 : 1;
}

}  // namespace
}  // namespace mavloom::generator

int main(int argc, char** argv) { return mavloom::generator::run({argv + 1, argv + argc}); }
