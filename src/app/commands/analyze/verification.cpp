#include "app/commands/analyze/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "app/cli/console.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::app {
namespace {

using ReportJson = nlohmann::json;

constexpr std::size_t max_report_bytes = std::size_t{256} << 20U;
constexpr int max_report_depth = 32;
constexpr std::size_t max_listed_mismatches = 20;

struct Claims {
  std::vector<analysis::File> files;
  std::vector<std::vector<analysis::Evidence>> evidence;  // By file.
};

std::uint64_t count_at(const ReportJson& object, const char* key) {
  if (!object.at(key).is_number_unsigned())
    throw std::runtime_error(fmt::format("'{}' is no count", key));
  return object.at(key).get<std::uint64_t>();
}

double quoted_number(const ReportJson& value) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (value == "nan") return std::numeric_limits<double>::quiet_NaN();
  return value == "inf" ? infinity : value == "-inf" ? -infinity : value.get<double>();
}

// Evidence is whatever has an offset, wherever it stands.
void collect_evidence(const ReportJson& node, Claims& claims) {
  if (!node.is_structured()) return;
  if (!node.contains("offset") || !node.contains("length")) {
    for (const ReportJson& child : node) collect_evidence(child, claims);
    return;
  }
  analysis::Evidence evidence{count_at(node, "file"), count_at(node, "offset"),
                              count_at(node, "length"), node.at("message").get<std::string>(),
                              node.at("field").get<std::string>()};
  if (node.contains("text")) {
    evidence.text = node.at("text").get<std::string>();
  } else {
    evidence.value = quoted_number(node.at("value"));
  }
  if (evidence.file >= claims.files.size())
    throw std::runtime_error("it quotes a file that it does not list");
  claims.evidence[evidence.file].push_back(std::move(evidence));
}

Result<Claims> read_claims(const std::string& path) {
  const auto text = os::read_text_file(path, max_report_bytes);
  if (!text) return fail(text.error());
  try {
    const ReportJson report = ReportJson::parse(*text, [](int depth, auto /*event*/,
                                                          auto& /*value*/) {
      if (depth > max_report_depth)
        throw std::runtime_error(fmt::format("it is nested more than {} deep", max_report_depth));
      return true;
    });
    if (report.at("version") != 1) throw std::runtime_error("its version is not 1");
    Claims claims;
    for (const ReportJson& file : report.at("files")) {
      claims.files.push_back({.name = file.at("name").get<std::string>(),
                              .sha256 = file.at("sha256").get<std::string>()});
    }
    claims.evidence.resize(claims.files.size());
    collect_evidence(report, claims);
    return claims;
  } catch (const std::exception& error) {
    return fail(ErrorCode::invalid_data,
                fmt::format("{} is not one report of analyze --json: {}", path, error.what()));
  }
}

}  // namespace

Outcome verify_report(const std::string& report_path, std::span<const analysis::Input> logs) {
  const auto claims = read_claims(report_path);
  if (!claims) return failed(claims.error());
  if (logs.size() != claims->files.size()) {
    return failed(fmt::format("the report is of {} file(s), and {} were given",
                              claims->files.size(), logs.size()));
  }
  std::vector<std::string> sums;
  for (const analysis::Input& log : logs) sums.push_back(analysis::sha256_of(log.reader));

  std::string text;
  bool is_confirmed = true;
  const auto add_line = [&](const std::string& line) { text += base::printable(line) + '\n'; };
  for (std::size_t file = 0; file < logs.size(); ++file) {
    const auto same = std::ranges::find(sums, claims->files[file].sha256);
    const analysis::Input& log = logs[same == sums.end() ? file : same - sums.begin()];
    const std::vector<analysis::Evidence>& evidence = claims->evidence[file];
    const std::vector<analysis::Mismatch> mismatches = analysis::verify(evidence, log.reader);
    if (const Result<> read = log.reader.check(); !read) return failed(read.error());
    add_line(fmt::format("{}: SHA-256 {}; {} of {} quoted values confirmed", log.name,
                         same == sums.end() ? "differs from the report's" : "matches",
                         evidence.size() - mismatches.size(), evidence.size()));
    for (const auto& [index, reason] :
         std::span(mismatches).first(std::min(mismatches.size(), max_listed_mismatches))) {
      add_line(fmt::format("  byte {}, {}.{}: {}", evidence[index].offset, evidence[index].message,
                           evidence[index].field, reason));
    }
    is_confirmed = is_confirmed && same != sums.end() && mismatches.empty();
  }
  if (const Result<> printed = print(text); !printed) return failed(printed.error());
  return is_confirmed ? done() : failed("the report does not match the log");
}

}  // namespace mavloom::app
