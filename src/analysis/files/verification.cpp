#include "mavloom/analysis/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <new>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

using ReportJson = nlohmann::json;

constexpr int max_report_depth = 32;
constexpr std::size_t max_listed_mismatches = 20;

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

void add_quote(const ReportJson& node, StoredReport& stored) {
  Evidence evidence{count_at(node, "file"), count_at(node, "offset"), count_at(node, "length"),
                    node.at("message").get<std::string>(), node.at("field").get<std::string>()};
  if (node.contains("text")) {
    evidence.text = node.at("text").get<std::string>();
  } else {
    evidence.value = quoted_number(node.at("value"));
  }
  if (evidence.file >= stored.logs.size())
    throw std::runtime_error("it quotes a file that it does not list");
  stored.logs[evidence.file].evidence.push_back(std::move(evidence));
}

// Quotes stand under the key "evidence", alone or in a list, at any depth. Other objects with an
// offset, such as a parameter's change, quote no field.
void collect_quotes(const ReportJson& node, StoredReport& stored) {
  if (!node.is_structured()) return;
  for (auto child = node.begin(); child != node.end(); ++child) {
    if (!node.is_object() || child.key() != "evidence" || !child->is_structured()) {
      collect_quotes(*child, stored);
    } else if (child->is_object()) {
      add_quote(*child, stored);
    } else {
      for (const ReportJson& quote : *child) add_quote(quote, stored);
    }
  }
}

// `collect_quotes` is recursive. The parser's own callback could count the depth, but with one it
// takes quadratic time for a list of objects.
void check_report_depth(std::string_view json) {
  int depth = 0;
  bool is_in_text = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char character = json[i];
    if (character == '\\') ++i;
    if (character == '"') is_in_text = !is_in_text;
    if (is_in_text) continue;
    if (character == ']' || character == '}') --depth;
    if ((character == '[' || character == '{') && ++depth > max_report_depth)
      throw std::runtime_error(fmt::format("it is nested more than {} deep", max_report_depth));
  }
}

}  // namespace

Result<StoredReport> parse_stored_report(std::string_view json) {
  try {
    check_report_depth(json);
    const ReportJson report = ReportJson::parse(json);
    if (report.at("version") != 1) throw std::runtime_error("its version is not 1");
    StoredReport stored;
    for (const ReportJson& file : report.at("files")) {
      stored.logs.push_back({.name = file.at("name").get<std::string>(),
                             .sha256 = file.at("sha256").get<std::string>()});
    }
    collect_quotes(report, stored);
    return stored;
  } catch (const std::bad_alloc& error) {
    return fail(ErrorCode::out_of_memory, error.what());
  } catch (const std::exception& error) {
    return fail(ErrorCode::invalid_data, error.what());
  }
}

bool Verification::is_confirmed() const {
  return !logs.empty() && std::ranges::all_of(logs, [](const CheckedLog& checked) {
    return checked.has_same_sha256 && checked.wrong_quotes.empty();
  });
}

Result<Verification> verify_report(const StoredReport& report, std::span<const Input> logs) {
  if (logs.size() != report.logs.size()) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("the report is of {} file(s), and {} were given", report.logs.size(),
                            logs.size()));
  }
  std::vector<std::string> sums;
  for (const Input& input : logs) sums.push_back(sha256_of(input.reader));

  Verification verification;
  for (std::size_t position = 0; position < logs.size(); ++position) {
    const StoredReport::QuotedLog& quoted = report.logs[position];
    const auto same = std::ranges::find(sums, quoted.sha256);
    const Input& input = logs[same == sums.end() ? position : same - sums.begin()];
    Verification::CheckedLog checked{.name = input.name,
                                     .has_same_sha256 = same != sums.end(),
                                     .quote_count = quoted.evidence.size()};
    for (Mismatch& mismatch : verify(quoted.evidence, input.reader))
      checked.wrong_quotes.push_back({quoted.evidence[mismatch.index], std::move(mismatch.reason)});
    if (const Result<> read = input.reader.check(); !read) return fail(read.error());
    verification.logs.push_back(std::move(checked));
  }
  return verification;
}

std::string to_text(const Verification& verification) {
  std::string text;
  const auto add_line = [&](const std::string& line) { text += base::printable(line) + '\n'; };
  for (const Verification::CheckedLog& checked : verification.logs) {
    const std::span wrong(checked.wrong_quotes);
    add_line(fmt::format("{}: SHA-256 {}; {} of {} quoted values confirmed", checked.name,
                         checked.has_same_sha256 ? "matches" : "differs from the report's",
                         checked.quote_count - wrong.size(), checked.quote_count));
    for (const auto& [evidence, reason] :
         wrong.first(std::min(wrong.size(), max_listed_mismatches))) {
      add_line(fmt::format("  byte {}, {}.{}: {}", evidence.offset, evidence.message,
                           evidence.field, reason));
    }
  }
  return text;
}

}  // namespace mavloom::analysis
