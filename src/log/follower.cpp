#include "mavloom/log/follower.hpp"

#include <fmt/core.h>

#include "log/source/file_source.hpp"
#include "log/source/source.hpp"
#include "log/source/unpack.hpp"

namespace mavloom::log {
namespace {

constexpr std::size_t max_undecided_bytes = 65'536;

// Counts the entries that further writing cannot change. Those are all but damage at the end, or an
// unfinished line.
std::uint64_t count_settled(FormatParser& parser, const Source& source) {
  std::uint64_t settled = 0;
  const Window file(*source.bytes);
  Entry entry;
  for (std::uint64_t count = 1; parser.next(entry); ++count) {
    const bool is_open_line = source.format == Format::dataflash_text &&
                              entry.record.range().end() == file.size() &&
                              file[file.size() - 1] != '\n';
    if (entry.kind != Entry::Kind::damage && !is_open_line) settled = count;
  }
  return settled;
}

}  // namespace

Follower::Follower(std::string path, dialect::Dialect dialect)
    : path_(std::move(path)), dialect_(std::move(dialect)) {}
Follower::Follower(Follower&&) noexcept = default;
Follower& Follower::operator=(Follower&&) noexcept = default;
Follower::~Follower() = default;

Result<> Follower::poll(const std::function<bool(const Entry&)>& take) {
  if (!file_) {
    auto file = FileSource::open(path_);
    if (!file) return fail(file.error());
    file_ = std::move(*file);
  }
  try {
    outcome_ = outcome_.and_then([&] { return find_entries(); });
    if (outcome_ && parser_) give_entries(take);
  } catch (const SourceFailed&) {
    outcome_ = file_->check();
  }
  return outcome_;
}

Result<> Follower::find_entries() {
  if (const Result<> grown = file_->grow(); !grown) {
    return fail(grown.error().code,
                fmt::format("cannot follow {}: {}", path_, grown.error().message));
  }
  if (parser_) {
    parser_->extend();
    return {};
  }
  if (is_packed(*file_))
    return fail(ErrorCode::unsupported, fmt::format("cannot follow {}: it is packed", path_));
  auto source = Source::open(file_, dialect_);
  if (!source) return file_->size() > max_undecided_bytes ? fail(source.error()) : file_->check();
  source_ = std::move(*source);
  parser_ = source_->parse();
  return {};
}

void Follower::give_entries(const std::function<bool(const Entry&)>& take) {
  std::uint64_t left = count_settled(*parser_->clone(), *source_);
  Entry entry;
  // A few bytes may look like another format's start, so the format is settled only once it has
  // given an entry.
  if (left == 0 && !has_entries_) {
    parser_.reset();
    source_.reset();
  }
  for (; left > 0 && parser_->next(entry); --left) {
    has_entries_ = true;
    if (!take(entry)) break;
  }
}

}  // namespace mavloom::log
