#include "log/source/source.hpp"

#include <fmt/core.h>

#include "log/bytes.hpp"
#include "log/dataflash/parsers.hpp"
#include "log/tlog/parser.hpp"
#include "log/tlog/scanner.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"

namespace mavloom::log {
namespace {

constexpr std::uint64_t checkpoint_spacing = std::uint64_t{2} << 20U;
constexpr std::uint64_t unit_search_bytes = std::uint64_t{2} << 20U;

// A log may begin with damage, and a tlog may carry pieces of the other formats. So the earliest
// evidence decides, and the search looks at ever more of the file's start.
std::optional<Format> detect_format(ByteSource& file, const dialect::Dialect& dialect) {
  for (std::uint64_t size = 1024;; size *= 16) {
    const Window start(file, std::min(size, file.size()));
    if (start.text(0, ulog::magic.size()) == ulog::magic) return Format::ulog;
    if (looks_like_tlog(start, dialect.table())) return Format::tlog;
    if (dataflash::looks_like_binary(start)) return Format::dataflash_bin;
    if (ulog::looks_like_ulog(start)) return Format::ulog;
    if (dataflash::looks_like_text(file, start)) return Format::dataflash_text;
    if (start.size() == file.size()) return std::nullopt;
  }
}

std::string explain_no_log(const Window& file) {
  using namespace std::string_view_literals;
  constexpr std::size_t longest_magic = 7;
  const std::string_view content = file.text(0, longest_magic);
  for (const std::string_view magic :
       {"\x1F\x8B"sv, "PK\x03\x04"sv, "\xFD\x37zXZ"sv, "\x28\xB5\x2F\xFD"sv}) {
    if (content.starts_with(magic)) return "it is compressed: unpack it first";
  }
  if (content.starts_with("ULogEnc")) return "it is an encrypted ULog: decrypt it first";
  return "it is not a flight log (tlog, DataFlash .bin or .log, or ULog)";
}

}  // namespace

Result<std::unique_ptr<Source>> Source::open(const std::shared_ptr<ByteSource>& bytes,
                                             const dialect::Dialect& dialect) {
  ByteSource& file = *bytes;
  const auto refuse = [&](std::string_view cause) {
    return fail(ErrorCode::invalid_data, fmt::format("cannot read {}: {}", file.name(), cause));
  };
  if (file.size() == 0) return refuse("it is empty");
  if (file.size() > Window::max_size) return refuse("it is too large for a 32-bit program");
  std::unique_ptr<Source> source;
  try {
    const auto format = detect_format(file, dialect);
    if (!format) return refuse(explain_no_log(Window(file)));
    source = std::make_unique<Source>(bytes, *format, dialect);
    const auto parser = source->make_parser();
    if (!parser) return refuse(parser.error().message);
    source->checkpoints_[0] = (*parser)->clone();
  } catch (const SourceFailed&) {
    return fail(file.check().error());
  }
  // ArduPilot writes units and instance fields after the first records that they describe.
  if (source->format == Format::dataflash_bin || source->format == Format::dataflash_text) {
    source->entry_at(std::min<std::uint64_t>(unit_search_bytes, file.size() - 1));
  }
  return source;
}

Result<std::unique_ptr<FormatParser>> Source::make_parser() {
  switch (format) {
    case Format::tlog:
      return make_tlog_parser(*bytes, dialect, types_);
    case Format::dataflash_bin:
      return dataflash::make_binary_parser(*bytes, types_);
    case Format::dataflash_text:
      return dataflash::make_text_parser(*bytes, types_);
    case Format::ulog:
      break;
  }
  return ulog::make_parser(*bytes, types_);
}

std::optional<Entry> Source::entry_at(std::uint64_t offset) {
  if (offset >= bytes->size()) return std::nullopt;
  const auto nearest = std::prev(checkpoints_.upper_bound(offset));
  const std::unique_ptr<FormatParser> parser = nearest->second->clone();
  std::uint64_t checkpoint = nearest->first;
  Entry entry;
  try {
    while (parser->next(entry)) {
      const std::uint64_t end = entry.record.range().end();
      if (end > offset) {
        if (entry.record.memory) give_own_memory(entry.record);
        return entry;
      }
      if (end - checkpoint >= checkpoint_spacing) checkpoints_[checkpoint = end] = parser->clone();
    }
  } catch (const SourceFailed&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace mavloom::log
