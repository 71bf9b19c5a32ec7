#include "dialect/xml_loader.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "dialect/table_text.hpp"
#include "dialect/xml_reader.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::dialect {
namespace {

class XmlLoader final : public IncludeHandler {
 public:
  Result<Definitions> load(std::span<const std::string> paths, Dialect::Base base) {
    for (const std::string& path : paths) {
      if (auto done = load_file(path, std::nullopt); !done) return fail(done.error());
    }
    std::erase_if(builtin_, [&](const DefinitionFile& file) {
      return base == Dialect::Base::nothing && !wanted_builtin_.contains(file.name);
    });
    loaded_.files.insert(loaded_.files.begin(), std::move_iterator(builtin_.begin()),
                         std::move_iterator(builtin_.end()));
    return std::move(loaded_);
  }

  Result<> include(std::string_view name, SourceLine place) override {
    const std::filesystem::path path = std::filesystem::path(place.file).parent_path() / name;
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (is_regular_file(status)) return load_file(path.string(), place);
    const bool is_absent = status.type() == std::filesystem::file_type::not_found;
    if (is_absent && want_builtin(path.filename().string())) return {};
    std::string cause = error ? error.message() : "not a regular file";
    if (is_absent) cause = "no such file, and no built-in dialect of that name";
    return fail_at(place, fmt::format("cannot include {:.4096}: {}", path.string(), cause));
  }

 private:
  bool want_builtin(std::string_view name) {
    for (const DefinitionFile& file : builtin_) {
      if (file.name != name) continue;
      if (wanted_builtin_.insert(file.name).second) {
        for (const std::string_view included : file.includes) want_builtin(included);
      }
      return true;
    }
    return false;
  }

  Result<std::string> read_within_limits(const std::string& path) {
    if (depth_ > max_include_depth) {
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("includes are nested more than {} deep", max_include_depth));
    }
    if (seen_.size() > max_xml_files) {
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("more than {} dialect files", max_xml_files));
    }
    auto xml = os::read_text_file(path, max_xml_file_bytes);
    total_bytes_ += xml ? xml->size() : 0;
    if (total_bytes_ > max_xml_total_bytes) {
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("more than {} MiB of dialect files", max_xml_total_bytes >> 20U));
    }
    return xml;
  }

  Result<> load_file(const std::string& path, std::optional<SourceLine> included_at) {
    std::error_code error;
    const std::string identity = std::filesystem::canonical(path, error).string();
    if (!seen_.insert(error ? path : identity).second) return {};

    const auto xml = read_within_limits(path);
    if (!xml && !included_at) return fail(xml.error());
    if (!xml)
      return fail(xml.error().code, fail_at(*included_at, xml.error().message).value().message);
    loaded_.xml_paths.push_back(path);
    ++depth_;
    auto file =
        read_xml(loaded_.text.emplace_back(path), *xml, loaded_.text, clash_checker_, *this);
    --depth_;
    if (!file) return fail(file.error());
    loaded_.files.push_back(std::move(*file));
    return {};
  }

  Definitions loaded_;
  ClashChecker clash_checker_;
  std::vector<DefinitionFile> builtin_ = builtin_files();
  std::set<std::string_view> wanted_builtin_;
  std::set<std::string> seen_;
  std::size_t depth_ = 0;
  std::size_t total_bytes_ = 0;
};

}  // namespace

Result<Definitions> load_xml(std::span<const std::string> paths, Dialect::Base base) {
  return XmlLoader().load(paths, base);
}

}  // namespace mavloom::dialect
