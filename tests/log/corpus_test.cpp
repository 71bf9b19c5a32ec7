#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/wire/address_text.hpp"
#include "reading.hpp"
#include "support/files.hpp"

// Public logs, each beside what pymavlink or pyulog reads in it.

namespace mavloom::log {
namespace {

using nlohmann::json;

json load_expected(const std::string& path) {
  json expected = json::parse(test::read_text(path + ".expected.json"));
  if (!expected.contains("oracle_caveat")) return expected;
  const json caveat = expected["oracle_caveat"];
  expected["records"] = caveat["records"];
  for (const auto& [name, type] : caveat["types"].items()) expected["types"][name] = type;
  return expected;
}

json as_expected(const Value& value) {
  if (value.is_text()) {
    std::string text;  // pymavlink replaces each byte that is not ASCII.
    for (const char c : value.text()) text += (c & 0x80) != 0 ? "\uFFFD" : std::string(1, c);
    return text;
  }
  if (std::isnan(value.number())) return "nan";
  if (std::isinf(value.number())) return value.number() < 0 ? "-inf" : "inf";
  return std::visit([](auto held) { return json(held); }, value.content());
}

void expect_fields(const Record& record, const json& expected) {
  json found = json::object();
  for (const RecordField& field : record.type->fields) {
    json elements = json::array();
    for (std::size_t i = 0; i < field.elements(); ++i)
      elements.push_back(as_expected(record.value(field, i)));
    found[field.name] = field.is_array ? elements : elements[0];
  }
  for (const auto& [name, value] : expected.items()) {
    if (name.find("_padding") != std::string::npos) continue;
    EXPECT_EQ(found[name], value) << name;
    found.erase(name);
  }
  EXPECT_EQ(found.dump(), "{}");
}

void expect_sums(const std::vector<Table>& tables, const std::string& type, const json& sums) {
  for (const auto& [name, expected] : sums.items()) {
    if (name.find("_padding") != std::string::npos) continue;
    long double sum = 0;
    long double size = 0;
    for (const Table& table : tables) {
      const Column* column = table.type->name == type ? table.column(name) : nullptr;
      for (const double number : column != nullptr ? column->numbers() : std::vector<double>()) {
        sum += std::isfinite(number) ? number : 0;
        size += std::isfinite(number) ? std::abs(number) : 0;
      }
    }
    EXPECT_NEAR(static_cast<double>(sum), expected.get<double>(), static_cast<double>(size) * 1e-14)
        << name;
  }
}

void expect_tlog_facts(const Reading& log, const Summary& summary, const json& expected) {
  EXPECT_EQ(log.records.front().time_us, expected["first_timestamp_us"].get<std::int64_t>());
  EXPECT_EQ(log.records.back().time_us, expected["last_timestamp_us"].get<std::int64_t>());
  json sources;
  for (const auto& sender : summary.senders) sources[wire::to_text(sender.source)] = sender.count;
  EXPECT_EQ(sources, expected["sources"]);
}

void expect_ulog_facts(const Reading& log, const Summary& summary, const json& expected) {
  const auto count = [&](const char* letter) { return expected["messages"].value(letter, 0U); };
  std::size_t messages = 0;
  for (const json& of_letter : expected["messages"]) messages += of_letter.get<std::size_t>();
  EXPECT_EQ(log.headers.size() - 1 + log.records.size(), messages);
  EXPECT_EQ(read_texts(log.reader).size(), count("L") + count("C"));
  std::size_t initial = 0;
  for (const LoggedParameter& parameter : read_parameters(log.reader))
    initial += parameter.previous ? 0 : 1;
  EXPECT_GE(initial, expected["initial_parameters"].get<std::size_t>());
  EXPECT_LE(initial, count("P"));
  json dropouts = json::array();
  for (const auto& gap : summary.gaps) {
    if (gap.is_dropout) dropouts.push_back(gap.duration_us / 1000);
  }
  EXPECT_EQ(dropouts, expected["dropouts_ms"]);
}

void expect_log_matches(const std::string& path) {
  const json expected = load_expected(path);
  const Reading log(test::read_text(path));
  const Summary summary = summarize(log.reader);
  EXPECT_EQ(name_of(log.reader.format()), expected["format"].get<std::string>());
  EXPECT_EQ(summary.records, expected["records"].get<std::uint64_t>());
  EXPECT_EQ(summary.damaged_bytes, expected.value("bad_bytes", 0U));
  if (log.reader.format() == Format::tlog) expect_tlog_facts(log, summary, expected);
  if (log.reader.format() == Format::ulog) expect_ulog_facts(log, summary, expected);
  if (expected.contains("other_lines")) {
    EXPECT_EQ(read_information(log.reader).size(), expected["other_lines"].get<std::size_t>());
  }

  std::map<std::string_view, std::pair<const Record*, const Record*>> ends;
  for (const Record& record : log.records) {
    ends.try_emplace(record.type->name, &record, &record).first->second.second = &record;
  }
  const auto tables = or_throw(read_tables(log.reader));
  EXPECT_EQ(summary.types.size(), expected["types"].size());
  for (const Summary::Type& type : summary.types) {
    SCOPED_TRACE(type.name);
    const json& wanted = expected["types"].at(type.name);
    EXPECT_EQ(type.count, wanted["count"].get<std::uint64_t>());
    expect_fields(*ends[type.name].first, wanted["first"]);
    expect_fields(*ends[type.name].second, wanted["last"]);
    expect_sums(tables, type.name, wanted["sums"]);
  }

  const std::string whole = log.cut_with_every_record();
  const Summary copy = summarize(or_throw(Reader::from_bytes(as_bytes(whole))));
  EXPECT_EQ(copy.records, summary.records);
  EXPECT_EQ(copy.damaged_bytes, 0);
}

struct CorpusFolder {
  const char* name;
  std::size_t logs;
};

class Corpus : public testing::TestWithParam<CorpusFolder> {};

TEST_P(Corpus, EveryLogMatchesItsExpectedFile) {
  SKIP_WITHOUT_SHARED();
  std::size_t logs = 0;
  for (const std::string& path :
       test::list_folder(test::shared_path("corpus/") + GetParam().name)) {
    if (path.ends_with(".json")) continue;
    SCOPED_TRACE(path);
    expect_log_matches(path);
    ++logs;
  }
  EXPECT_GE(logs, GetParam().logs);
}

INSTANTIATE_TEST_SUITE_P(Formats, Corpus,
                         testing::Values(CorpusFolder{"tlog", 12}, CorpusFolder{"dataflash", 10},
                                         CorpusFolder{"ulog", 7}),
                         [](const auto& folder) { return folder.param.name; });

}  // namespace
}  // namespace mavloom::log
