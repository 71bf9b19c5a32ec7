#include "log/tlog/raw_scanner.hpp"

#include <algorithm>

#include "log/tlog/damage_kinds.hpp"
#include "log/tlog/stamp.hpp"

// A frame is accepted on its checksum. One that cannot be checked, or fails, is passed over whole
// if a sound frame follows it, since its payload may carry other frames: a download of a tlog does.

namespace mavloom::log {
namespace {

constexpr int max_failed_frames_in_row = 64;
constexpr std::size_t max_bytes_between_frames = 1024;
constexpr std::size_t min_weighed_bytes = std::size_t{64} << 10U;

bool is_whole_frame(const wire::FrameCheck& checked) {
  return checked.status != wire::FrameStatus::incomplete &&
         checked.status != wire::FrameStatus::no_marker;
}

struct FrameSpacing {
  std::size_t frames = 0;
  std::size_t adjacent = 0;  // These begin the file, or where the frame before them ends.
  std::size_t stamped = 0;
  std::size_t near = 0;  // Other bytes lie before these, but few, and they end in no date.
};

bool follows_date(const Window& file, std::uint64_t frame_offset) {
  if (frame_offset < stamp_size) return false;
  const std::uint64_t stamp = load_stamp(file.at(frame_offset - stamp_size, stamp_size));
  return is_date(stamp) || is_date(__builtin_bswap64(stamp));
}

FrameSpacing spacing_in(Window start, const wire::MessageTable& messages, std::size_t max_frames) {
  RawScanner scanner(std::move(start), messages);
  FrameSpacing spacing;
  std::uint64_t last_end = 0;
  for (TlogEntry entry; spacing.frames < max_frames && scanner.next_or_throw(entry);) {
    if (entry.damage && !entry.message_id) continue;
    if (!entry.damage) {
      ++spacing.frames;
      const std::uint64_t gap = entry.offset - last_end;
      if (gap == 0) {
        ++spacing.adjacent;
      } else if (gap == stamp_size || follows_date(scanner.window(), entry.offset)) {
        ++spacing.stamped;
      } else if (gap <= max_bytes_between_frames) {
        ++spacing.near;
      }
    }
    last_end = entry.offset + entry.length;
  }
  return spacing;
}

}  // namespace

wire::FrameCheck RawScanner::check(std::size_t at) const {
  file_.from(at, wire::max_frame_size);
  wire::FrameCheck checked = wire::check_frame(file_.held(), at - file_.held_offset(), *messages_);
  // A frame with unknown flags is given its size before all of it is seen.
  if (is_whole_frame(checked) && checked.size > file_.size() - at)
    checked.status = wire::FrameStatus::incomplete;
  return checked;
}

wire::Frame RawScanner::frame(std::size_t at, const wire::MessageSpec* spec) const {
  return {file_.from(at, wire::max_frame_size).data(), spec};
}

// Returns where the next sound frame begins, or `end` if none begins before that.
std::size_t RawScanner::find_valid(std::size_t at, std::size_t end) const {
  while (at < end && !(is_frame_marker(file_[at]) && check(at).status == wire::FrameStatus::valid))
    ++at;
  return at;
}

// A cut or a wrong length makes a frame claim the bytes of those after it. They differ from frames
// in a payload, as they reach its end. This returns the first of them, or `end`.
std::size_t RawScanner::find_hidden(std::size_t at, std::size_t end) const {
  for (; (at = find_valid(at + 1, end)) < end;) {
    std::size_t reached = at;
    while (reached < end && is_whole_frame(check(reached))) reached += check(reached).size;
    if (reached >= end) break;
  }
  return std::min(at, end);
}

// Tells whether whole frames lead from here to a sound one, or to the file's end.
bool RawScanner::is_bounded(std::size_t at) const {
  for (int i = 0; i < max_failed_frames_in_row && at < file_.size(); ++i) {
    const wire::FrameCheck checked = check(at);
    if (checked.status == wire::FrameStatus::valid) return true;
    if (!is_whole_frame(checked)) return i > 0 && checked.spec != nullptr;
    at += checked.size;
  }
  return true;
}

// Noise hardly ever gives a checksum that the same other CRC_EXTRA explains twice.
bool RawScanner::is_dialect_difference(wire::Frame failed) {
  const auto extra = wire::implied_crc_extra(failed);
  if (!extra) return false;
  const auto [known, is_first] = implied_extras_.try_emplace(failed.id(), *extra);
  return std::exchange(known->second, *extra) == *extra && !is_first;
}

bool RawScanner::next_or_throw(TlogEntry& entry) {
  if (at_ == file_.size()) return false;
  const wire::FrameCheck checked = check(at_);
  if (checked.status != wire::FrameStatus::valid) {
    entry = take_failed(checked);
    return true;
  }
  const std::size_t end = at_ + checked.size;
  // A frame that was cut in its signature passes the check with the next one's bytes.
  const bool is_signed = frame(at_, nullptr).is_signed();
  const std::size_t inner = is_signed ? find_valid(end - wire::signature_size, end) : end;
  if (inner < end) {
    entry = take_damage(inner, Damage::Kind::cut_record);
  } else {
    entry = {.offset = at_, .length = checked.size, .frame = frame(at_, checked.spec)};
    at_ = end;
  }
  return true;
}

TlogEntry RawScanner::take_failed(const wire::FrameCheck& checked) {
  const std::size_t at = at_;
  if (checked.status == wire::FrameStatus::incomplete)
    return take_damage(find_hidden(at, file_.size()), Damage::Kind::cut_record);
  const std::size_t end = at + checked.size;
  if (!is_whole_frame(checked) || !is_bounded(at) || find_hidden(at, end) < end) {
    const std::size_t next = find_valid(at + 1, file_.size());
    const bool is_cut = checked.spec != nullptr && next < end;
    return is_cut ? take_damage(next, Damage::Kind::cut_record) : take_gap(next);
  }
  const wire::Frame failed = frame(at, nullptr);
  TlogEntry entry = take_damage(end, Damage::Kind::bad_checksum);
  entry.message_id = failed.id();
  if (checked.status == wire::FrameStatus::unknown_id) {
    entry.damage = Damage::Kind::unknown_message;
    entry.frame = failed;
  } else if (checked.spec != nullptr && is_dialect_difference(failed)) {
    entry.damage = Damage::Kind::dialect_difference;
    entry.other_dialect_frame = failed;
  }
  return entry;
}

TlogEntry RawScanner::take_gap(std::size_t end) {
  std::size_t zeros = 0;
  std::size_t letters = 0;
  for (std::size_t at = at_; at < end; ++at) {
    zeros += file_[at] == 0 ? 1 : 0;
    letters += is_text_byte(file_[at]) ? 1 : 0;
  }
  const std::size_t length = end - at_;
  if (zeros == length && length > stamp_size) return take_damage(end, Damage::Kind::zeros);
  return take_damage(
      end, is_mostly_text(letters, length - letters) ? Damage::Kind::text : Damage::Kind::noise);
}

TlogEntry RawScanner::take_damage(std::size_t end, Damage::Kind cause) {
  const std::size_t at = std::exchange(at_, end);
  return {.offset = at, .length = end - at, .damage = cause};
}

// Either format may carry the other in its payloads, so the commoner spacing decides.
bool looks_like_raw_capture(ByteSource& file, std::size_t size,
                            const wire::MessageTable& messages) {
  constexpr std::size_t enough_frames = 200;
  if (spacing_in(Window(file, size), messages, 1).frames == 0) return false;
  const std::uint64_t weighed = std::min<std::uint64_t>(size + min_weighed_bytes, file.size());
  const FrameSpacing spacing = spacing_in(Window(file, weighed), messages, enough_frames);
  // A port may carry something else after each frame. Chance never puts so many frames together.
  constexpr std::size_t min_near_frames = 8;
  return spacing.adjacent > spacing.stamped ||
         spacing.near >= min_near_frames + 4 * spacing.stamped;
}

}  // namespace mavloom::log
