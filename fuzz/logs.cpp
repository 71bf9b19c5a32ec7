#include <string>
#include <tuple>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/base/archive.hpp"
#include "mavloom/export/records.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/events.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/log/wanted_entries.hpp"
#include "mavloom/log/writers.hpp"
#include "targets.hpp"

namespace mavloom::fuzz {
namespace {

void compare_batches_with_cursor(const log::Reader& reader) {
  const auto facts = [](const log::Record& record) {
    return std::tuple(record.type, record.source, record.payload.data(), record.payload.size(),
                      record.time_us, record.boot_us, record.utc_us, record.epoch,
                      record.time_origin, record.is_doubtful);
  };
  log::Cursor cursor = reader.records();
  const Result<> read = log::read_wanted_entries(reader, {}, [&](const log::Entry& entry) {
    const log::Entry* expected = cursor.next_entry();
    require(expected != nullptr && expected->kind == entry.kind &&
                expected->record.range() == entry.record.range(),
            "batches hold a cursor's entries");
    const bool is_binary_record =
        entry.kind == log::Entry::Kind::record && reader.format() != log::Format::dataflash_text;
    require(!is_binary_record || facts(expected->record) == facts(entry.record),
            "batches hold a cursor's records");
    return true;
  });
  require(read && cursor.next_entry() == nullptr, "batches end where a cursor does");
}

void read_and_analyze(std::string_view opening, std::string_view rest) {
  std::vector<std::uint8_t> file;
  file.reserve(opening.size() + rest.size());
  if (!rest.starts_with(opening)) file.assign(opening.begin(), opening.end());
  file.insert(file.end(), rest.begin(), rest.end());
  const auto reader = log::Reader::from_bytes(file);
  if (!reader) return;

  std::uint64_t end = 0;
  log::Cursor cursor = reader->records();
  while (const log::Entry* entry = cursor.next_entry()) {
    require(entry->record.offset == end && !entry->record.bytes.empty(),
            "each entry begins where the last ended");
    end = entry->record.range().end();
    if (entry->kind != log::Entry::Kind::record) continue;
    for (const log::RecordField& field : entry->record.type->fields)
      entry->record.value(field, field.elements() - 1);
  }
  require(end == reader->size(), "every byte is accounted for");

  compare_batches_with_cursor(*reader);
  log::summarize(*reader);
  log::read_parameters(*reader);
  log::read_texts_and_events(*reader);
  log::read_information(*reader);
  log::read_track(*reader);
  (void)log::read_tables(*reader);
  for (const auto format : {exports::RecordFormat::text, exports::RecordFormat::json_lines}) {
    (void)exports::write_records(*reader, [](std::string_view /*lines*/) { return Result<>(); },
                                 {.format = format, .batching = {.threads = 1}});
  }
  const auto report =
      analysis::analyze({*reader, "log"}, {.use_threads = false, .keeps_points = false});
  if (!report) return;
  analysis::to_json(*report);
  if (!report->flights.empty()) report->signals_with_points(0);
}

}  // namespace

// An even first byte leaves the file as it is, as a real one's stamp does.
void tlog(wire::Bytes bytes) {
  Input input(bytes);
  if (input.byte() % 2 == 0) return read_and_analyze("", text_of(bytes));
  std::string file;
  WallTime time{std::chrono::seconds(1'700'000'000)};
  while (!input.empty()) {
    const int step = input.byte() - 16;
    time += std::chrono::milliseconds(step * step * step);
    log::append_tlog_record(file, input.frame().frame(), time);
  }
  read_and_analyze("", file);
}

// Chosen bytes lie between sound frames, or in place of their ends.
void raw_capture(wire::Bytes bytes) {
  Input input(bytes);
  std::string file;
  while (!input.empty()) {
    const wire::FrameBuffer frame = input.frame();
    file += text_of(frame.bytes());
    const std::uint8_t damage = input.byte();
    if (damage % 8 == 0) file.resize(file.size() - std::min<std::size_t>(damage / 8, file.size()));
    if (damage % 8 == 1) file += text_of(input.take(damage));
  }
  read_and_analyze("", file);
}

// The input is a whole packed file. Packing that is sound and large is only slow, so it is left
// out.
void packed_log(wire::Bytes input) {
  constexpr std::size_t max_bytes = std::size_t{1} << 20U;
  const auto files = base::unpack(text_of(input), max_bytes);
  if (files || files.error().code != ErrorCode::limit_exceeded)
    read_and_analyze("", text_of(input));
}

void dataflash(wire::Bytes input) { read_and_analyze("\xA3\x95\x80", text_of(input)); }
void text_log(wire::Bytes input) {
  read_and_analyze("FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n", text_of(input));
}
void ulog(wire::Bytes input) { read_and_analyze("ULog\x01\x12\x35", text_of(input)); }

}  // namespace mavloom::fuzz
