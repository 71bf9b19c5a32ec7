#include "mavloom/log/follower.hpp"

#include <fmt/core.h>

#include "log/source.hpp"

namespace mavloom::log {
namespace {

constexpr std::size_t max_undecided_bytes = 65'536;

// How many entries no further writing can change: all but an end of damage, or an unfinished line.
std::uint64_t count_settled(Parser& parser, const Source& source) {
  std::uint64_t settled = 0;
  Entry entry;
  for (std::uint64_t count = 1; parser.next(entry); ++count) {
    const bool is_open_line = source.format == Format::dataflash_text &&
                              entry.record.range().end() == source.bytes.size() &&
                              source.bytes.back() != '\n';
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
  const auto cannot_follow = [&](std::string_view cause) {
    return fail(fmt::format("cannot follow {}: {}", path_, cause));
  };
  auto file = MappedFile::open(path_);
  if (!file) return fail(file.error());
  const wire::Bytes bytes = file->bytes();
  if (source_) {
    if (!file->is_same_file(source_->file)) return cannot_follow("it has been replaced");
    if (bytes.size() < source_->bytes.size()) return cannot_follow("it has been shortened");
    source_->file = std::move(*file);
    source_->bytes = bytes;
    parser_->extend(bytes);
  } else {
    auto source = Source::open(std::move(*file), bytes, dialect_);
    if (!source && bytes.size() > max_undecided_bytes) return cannot_follow(source.error().message);
    if (!source) return {};
    source_ = std::move(*source);
    parser_ = source_->parse();
  }

  std::uint64_t left = count_settled(*parser_->clone(), *source_);
  Entry entry;
  // A few bytes may look like another format's start, so the choice holds only once it gives more.
  if (left == 0 && !has_entries_) {
    parser_.reset();
    source_.reset();
  }
  for (; left > 0 && parser_->next(entry); --left) {
    has_entries_ = true;
    if (!take(entry)) break;
  }
  return {};
}

}  // namespace mavloom::log
