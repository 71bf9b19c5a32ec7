#include "log/source/detect.hpp"

#include <fmt/core.h>

#include <vector>

#include "log/dataflash/parsers.hpp"
#include "log/tlog/raw_scanner.hpp"
#include "log/tlog/scanner.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"

namespace mavloom::log {
namespace {

// A log may begin with damage, and a tlog may carry pieces of the other formats. So the earliest
// evidence decides, and the search looks at ever more of the file's start.
std::optional<Format> search_format(ByteSource& file, const wire::MessageTable& messages) {
  for (std::uint64_t size = 1024;; size *= 16) {
    const Window start(file, std::min(size, file.size()));
    if (start.text(0, ulog::magic.size()) == ulog::magic) return Format::ulog;
    if (looks_like_raw_capture(file, start.size(), messages)) return Format::mavlink_raw;
    if (looks_like_tlog(start, messages)) return Format::tlog;
    if (dataflash::looks_like_binary(start)) return Format::dataflash_bin;
    if (ulog::looks_like_ulog(start)) return Format::ulog;
    if (dataflash::looks_like_text(file, start)) return Format::dataflash_text;
    if (start.size() == file.size()) return std::nullopt;
  }
}

}  // namespace

std::optional<base::FileFormat> identify_start(ByteSource& file) {
  std::vector<std::uint8_t> start(std::min<std::uint64_t>(file.size(), base::identifying_bytes));
  return file.read(0, start) ? base::identify_format(as_text(start)) : std::nullopt;
}

std::optional<Format> detect_format(ByteSource& file, const wire::MessageTable& messages) {
  if (file.size() == 0 || file.size() > Window::max_size) return std::nullopt;
  // A network capture or an archive may hold a log's bytes among its own, which are no damage.
  const auto named = identify_start(file);
  if (named && named->is_certain && named->kind != base::FileFormat::Kind::flight_log)
    return std::nullopt;
  try {
    return search_format(file, messages);
  } catch (const SourceFailed&) {
    return std::nullopt;
  }
}

std::string explain_other_format(ByteSource& file, std::string_view wanted) {
  if (file.size() == 0) return "it is empty";
  if (file.size() > Window::max_size) return "it is too large for a 32-bit program";
  const auto named = identify_start(file);
  if (!named) return fmt::format("it is not {}", wanted);
  if (named->kind == base::FileFormat::Kind::flight_log)
    return fmt::format("it begins like {}, but is not {}", named->name, wanted);
  return fmt::format("it is {}, not {}", named->name, wanted);
}

}  // namespace mavloom::log
