#include "app/commands/log/log_file.hpp"

#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::app {
namespace {

constexpr std::uint64_t max_damage_warnings = 5;

}  // namespace

void LogFile::declare(Arguments& arguments) {
  arguments.text("FILE", "", path_, "A log, packed or not; - is standard input").required();
  dialect_.declare(arguments);
}

Result<log::Reader> LogFile::open() const {
  return dialect_.load().and_then(
      [&](const dialect::Dialect& dialect) { return open_and_tell_packing(path_, dialect); });
}

Result<log::Reader> open_and_tell_packing(const std::string& path,
                                          const dialect::Dialect& dialect) {
  auto reader = log::Reader::open(path, dialect);
  if (const log::Packing* packing = reader ? reader->packing() : nullptr) {
    const std::string note = reader->source().name() + " is " + describe(*packing);
    packing->is_cut_short ? warn(note) : say(note);
  }
  return reader;
}

void DamageWarnings::add(const log::Damage& damage) {
  if (damage.cause == log::Damage::Kind::unread) return;  // `Reader::check` gives the error.
  bytes_ += damage.length;
  if (++ranges_ > max_damage_warnings) return;
  warn(fmt::format("{} is incomplete: {} bytes at offset {}: {}", path_, damage.length,
                   damage.offset, log::reason(damage)));
}

void DamageWarnings::finish(const log::Reader& reader) const {
  for (const std::string& limit : reader.passed_limits())
    warn(fmt::format("{} is past the limit of {}: some records count as damage", path_, limit));
  if (ranges_ <= max_damage_warnings) return;
  warn(fmt::format("{} has {} damaged bytes in all; 'mavloom log summary --json' lists them", path_,
                   bytes_));
}

Result<> warn_of_damage(const std::string& path, const log::Reader& reader) {
  DamageWarnings warnings(path);
  log::Cursor cursor = reader.records();
  while (const log::Entry* entry = cursor.next_entry()) {
    if (entry->kind == log::Entry::Kind::damage) warnings.add(entry->damage);
  }
  return reader.check().map([&] { warnings.finish(reader); });
}

}  // namespace mavloom::app
