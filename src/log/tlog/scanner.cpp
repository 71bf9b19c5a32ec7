#include "log/tlog/scanner.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "log/bytes.hpp"
#include "log/tlog/damage_kinds.hpp"
#include "log/tlog/stamp.hpp"
#include "mavloom/wire/checksum.hpp"

// A tlog has no markers of its own, so records are found as follows. Where one record ends, the
// next is accepted on its frame's checksum. After damage a checksum is not enough, since payloads
// carry frames and even whole tlogs. There the stamp must also agree with those around it, or begin
// a long run of records. The bytes up to the next such record are a gap, which is reported as a cut
// record, console text, noise or zeros.

namespace mavloom::log {
namespace {

using DamageKind = Damage::Kind;

constexpr std::size_t min_record_size = stamp_size + wire::v1_header_size + wire::checksum_size;
constexpr std::size_t min_zero_run = 16;
constexpr int max_records_searched_for_repeat = 20'000;

// A file that is too short for a stamp gets the benefit of the doubt.
bool begins_with_date(const Window& file) {
  try {
    return file.size() < stamp_size || is_date(load_stamp(file.at(0, stamp_size)));
  } catch (const SourceFailed&) {
    return false;
  }
}

// A frame that lies in another's payload may be marked in place of the records around it. That
// costs only time, since the scanner checks a record without a mark itself.
void mark_passing_records(std::size_t begin, wire::Bytes bytes, Marks marks,
                          const wire::MessageTable& messages) {
  for (std::size_t at = 0; at + stamp_size < bytes.size();) {
    if (wire::check_frame(bytes, at + stamp_size, messages).status != wire::FrameStatus::valid) {
      ++at;
      continue;
    }
    marks.add(begin + at);
    // The size is not taken from the check, so that the processor can begin on the next record
    // before the checksum is done.
    at += stamp_size + wire::Frame(&bytes[at + stamp_size], nullptr).size();
  }
}

}  // namespace

void TlogScanner::use(PieceLoader& loader) {
  file_.use(loader);
  loader.set_check([messages = messages_](std::size_t begin, wire::Bytes bytes, Marks marks) {
    mark_passing_records(begin, bytes, marks, *messages);
  });
}

// Some programs write the stamps in their machine's byte order.
void TlogScanner::find_byte_order() {
  if (whole_end(0) == 0 || !is_date(__builtin_bswap64(stamp(0)))) return;
  const std::size_t second = whole_end(0);
  little_endian_ = claimed_end(second) == 0
                       ? !is_time(stamp(0))
                       : !(is_time(stamp(0)) && follows(stamp(0), stamp(second))) &&
                             follows(__builtin_bswap64(stamp(0)), __builtin_bswap64(stamp(second)));
}

inline std::uint64_t TlogScanner::stamp(std::size_t at) const {
  return stamp_in(file_.at(at, stamp_size));
}

inline wire::Frame TlogScanner::frame(std::size_t at) const {
  return {file_.from(at, max_record_size).data() + stamp_size, nullptr};
}

// Returns where the record says that it ends, perhaps past the file, or 0 if it has no frame
// marker.
inline std::size_t TlogScanner::claimed_end(std::size_t at) const {
  if (at + stamp_size >= file_.size() || !is_frame_marker(file_[at + stamp_size])) return 0;
  return at + min_record_size > file_.size() ? at + min_record_size
                                             : at + stamp_size + frame(at).size();
}

inline std::size_t TlogScanner::whole_end(std::size_t at) const {
  const std::size_t end = claimed_end(at);
  return end <= file_.size() ? end : 0;
}

inline wire::FrameCheck TlogScanner::check(std::size_t at) const {
  file_.from(at, max_record_size);
  return wire::check_frame(file_.held(), at + stamp_size - file_.held_offset(), *messages_);
}

bool TlogScanner::passes_check(std::size_t at) const {
  return check(at).status == wire::FrameStatus::valid;
}

// Tells whether the file ends at `end`, or goes on there with a stamp like that of `at`.
inline bool TlogScanner::is_continued(std::size_t at, std::size_t end) const {
  if (end + stamp_size > file_.size()) return end == file_.size();
  return follows(stamp(at), stamp(end)) && (stamp(end) != 0 || claimed_end(end) != 0);
}

std::optional<TlogEntry> TlogScanner::next() {
  try {
    TlogEntry entry;
    return next_or_throw(entry) ? std::optional(entry) : std::nullopt;
  } catch (const SourceFailed&) {
    at_ = file_.size();
    return std::nullopt;
  }
}

// This is the hot path. It sets the entry member by member, since copying a whole entry would stall
// the processor.
bool TlogScanner::next_or_throw(TlogEntry& entry) {
  const std::size_t at = at_;
  if (at == 0) [[unlikely]]
    find_byte_order();
  // The window holds so much that no call below slides it away from the frame.
  const wire::Bytes ahead = file_.from(at, 2 * max_record_size);
  prefetch_ahead(ahead.data());
  const wire::FrameCheck checked =
      wire::check_frame(file_.held(), at + stamp_size - file_.held_offset(), *messages_);
  if (checked.status != wire::FrameStatus::valid || at < gap_end_) return next_checked(entry);
  // The length is not taken from `checked`, so that the processor can begin on the next record
  // before the checksum is done.
  const std::size_t length = stamp_size + wire::Frame(&ahead[stamp_size], nullptr).size();
  const std::size_t end = at + length;
  const std::uint64_t time = stamp_in(ahead.data());
  const std::uint64_t later = length + stamp_size <= ahead.size() ? stamp_in(&ahead[length]) : 0;
  if (!is_time(time) || !(later != 0 ? follows(time, later) : is_continued(at, end)))
    return next_checked(entry);
  at_ = end;
  last_stamp_.emplace(time);
  entry.offset = at;
  entry.length = end - at;
  entry.damage.reset();
  entry.frame.emplace(&ahead[stamp_size], checked.spec);
  entry.time = WallTime(std::chrono::microseconds(time));
  entry.message_id.reset();
  entry.other_dialect_frame.reset();
  return true;
}

[[gnu::noinline]] bool TlogScanner::next_checked(TlogEntry& entry) {
  if (at_ == file_.size()) return false;
  entry = take_checked();
  return true;
}

std::size_t TlogScanner::peek_times(std::span<std::int64_t> times) const {
  std::size_t count = 0;
  for (std::size_t at = at_; count < times.size() && whole_end(at) != 0 && is_time(stamp(at));
       at = whole_end(at)) {
    times[count++] = static_cast<std::int64_t>(stamp(at));
  }
  return count;
}

TlogEntry TlogScanner::take_checked() {
  if (at_ < gap_end_) return take_from_gap();
  const std::size_t end = whole_end(at_);
  if (end != 0 && passes_check(at_)) {
    if (!is_time(stamp(at_))) return take_damage(end, DamageKind::bad_time);
    // A frame that was cut in its signature, or by luck in its checksum, passes the check with the
    // next record's bytes. So a record that begins there shows the cut.
    last_stamp_ = stamp(at_);
    const std::size_t unchecked = frame(at_).is_signed() ? wire::signature_size : 0;
    for (std::size_t at = end - unchecked - wire::checksum_size; at < end; ++at) {
      if (is_trusted_record(at)) return take_damage(at, DamageKind::cut_record);
    }
    return take_frame(end, messages_->find(frame(at_).id()));
  }
  if (is_failed_record(at_)) return take_failed_record();
  find_gap_end();
  return take_from_gap();
}

bool TlogScanner::continues_time(std::size_t at) const {
  return last_stamp_ ? follows(*last_stamp_, stamp(at)) && is_time(stamp(at)) : is_date(stamp(at));
}

// Tells whether records go on from here for longer than any payload could hold, or to the file's
// end.
bool TlogScanner::begins_run(std::size_t at) const {
  for (std::size_t record = at; record - at <= wire::max_payload_size;) {
    const std::size_t end = whole_end(record);
    if (end == 0 || !is_continued(record, end)) return record != at && !last_stamp_;
    if (end == file_.size()) return record != at || is_date(stamp(at));
    record = end;
  }
  return true;
}

bool TlogScanner::is_trusted_record(std::size_t at) const {
  return whole_end(at) != 0 && is_time(stamp(at)) && (continues_time(at) || begins_run(at)) &&
         passes_check(at);
}

// A cut or a wrong length can make a record claim to end just where a later one does, and so hide
// the records between. Those differ from frames carried in a payload: they lead up to the claimed
// end, cross it, or fall between this record and the next in time.
bool TlogScanner::hides_records(std::size_t at, std::size_t end) const {
  const bool has_next = end + stamp_size <= file_.size();
  for (std::size_t inner = at + 1; inner < end; ++inner) {
    if (whole_end(inner) == 0 || !is_time(stamp(inner))) continue;
    std::size_t reached = inner;
    while (reached != 0 && reached < end) reached = whole_end(reached);
    const bool is_between =
        has_next && is_date(stamp(at)) && stamp(at) <= stamp(inner) && stamp(inner) <= stamp(end);
    const bool crosses = whole_end(inner) > end;
    if ((reached == end || crosses || is_between) && is_trusted_record(inner)) return true;
  }
  return false;
}

// Tells whether a record stands here, bounded by its neighbours, though its frame cannot be
// believed.
bool TlogScanner::is_failed_record(std::size_t at) const {
  const std::size_t end = whole_end(at);
  if (end == 0 || !is_time(stamp(at))) return false;
  const bool is_bounded = is_continued(at, end) || is_trusted_record(end) ||
                          (end + stamp_size > file_.size() && continues_time(at));
  return is_bounded && !hides_records(at, end);
}

// A dialect difference shows as a checksum that another CRC_EXTRA explains. Noise seldom gives such
// a checksum, and hardly ever the same CRC_EXTRA twice.
bool TlogScanner::is_dialect_difference(std::size_t at) {
  const auto extra = wire::implied_crc_extra(frame(at));
  if (!extra) return false;
  const wire::MessageId id = frame(at).id();
  const auto [found, is_first] = mismatches_.try_emplace(id, Mismatch{*extra, false});
  Mismatch& mismatch = found->second;
  if (!is_first) {
    if (mismatch.crc_extra == *extra) return mismatch.is_repeated = true;
    if (!mismatch.is_repeated) mismatch.crc_extra = *extra;
    return false;
  }
  for (int i = 0; i < max_records_searched_for_repeat && !mismatch.is_repeated; ++i) {
    at = whole_end(at);
    if (whole_end(at) == 0) break;
    mismatch.is_repeated = frame(at).id() == id && wire::implied_crc_extra(frame(at)) == extra;
  }
  return mismatch.is_repeated;
}

void TlogScanner::find_gap_end() {
  const auto resumes = [&](std::size_t at) {
    return is_trusted_record(at) || (continues_time(at) && is_failed_record(at));
  };
  gap_end_ = at_ + 1;
  while (gap_end_ < file_.size() && !(whole_end(gap_end_) != 0 && resumes(gap_end_))) ++gap_end_;

  zeros_begin_ = gap_end_;
  while (zeros_begin_ > at_ && file_[zeros_begin_ - 1] == 0) --zeros_begin_;
  const std::size_t zeros = gap_end_ - zeros_begin_;
  if (zeros < min_zero_run && (zeros_begin_ > at_ || zeros <= stamp_size)) zeros_begin_ = gap_end_;
}

bool TlogScanner::begins_like_record(std::size_t at, std::size_t end) const {
  const std::size_t length = end - at;
  if (length > stamp_size) {
    return claimed_end(at) != 0 && (continues_time(at) || (at == 0 && is_time(stamp(at))));
  }
  if (little_endian_) return true;
  // Only part of a stamp is left. Its first three bytes change once in 13 days, so they are
  // compared.
  std::array<std::uint8_t, stamp_size> padded{};
  std::copy_n(file_.at(at, length), length, padded.begin());
  const std::uint64_t partial = load_stamp(padded.data());
  if (!last_stamp_) return length == 1 ? partial == 0 : is_date(partial);
  const auto unread_bits = 8 * (stamp_size - std::min<std::size_t>(length, 3));
  return (partial >> unread_bits) - (*last_stamp_ >> unread_bits) <= (length < 3 ? 0U : 1U);
}

// pymavlink writes a stamp before each piece that it could not parse. Those stamps are skipped.
bool TlogScanner::is_text(std::size_t at, std::size_t end) const {
  std::size_t letters = 0;
  std::size_t others = 0;
  while (at < end) {
    if (at + stamp_size < end && file_[at] == 0 && stamp(at) != 0 && continues_time(at)) {
      at += stamp_size;
    }
    ++(is_text_byte(file_[at++]) ? letters : others);
  }
  return is_mostly_text(letters, others);
}

TlogEntry TlogScanner::take_from_gap() {
  if (at_ >= zeros_begin_) return take_damage(gap_end_, DamageKind::zeros);
  const std::size_t end = zeros_begin_;
  if (!begins_like_record(at_, end)) {
    return take_damage(end, is_text(at_, end) ? DamageKind::text : DamageKind::noise);
  }
  const std::size_t claimed = end - at_ > stamp_size ? claimed_end(at_) : end + 1;
  if (claimed > end) return take_damage(end, DamageKind::cut_record);
  // The frame's length is in doubt, so the entry does not offer the frame.
  const wire::MessageId id = frame(at_).id();
  TlogEntry entry =
      take_damage(claimed, messages_->find(id) ? DamageKind::bad_checksum : DamageKind::noise);
  if (entry.damage == DamageKind::bad_checksum) entry.message_id = id;
  return entry;
}

TlogEntry TlogScanner::take_failed_record() {
  const wire::MessageId id = frame(at_).id();
  const std::size_t end = whole_end(at_);
  TlogEntry entry;
  if (check(at_).status == wire::FrameStatus::unknown_id) {
    entry = take_frame(end, nullptr);
    entry.damage = DamageKind::unknown_message;
  } else {
    const bool differs = messages_->find(id) != nullptr && is_dialect_difference(at_);
    entry = take_damage(end, differs ? DamageKind::dialect_difference : DamageKind::bad_checksum);
    if (differs) entry.other_dialect_frame = frame(entry.offset);
  }
  entry.message_id = id;
  return entry;
}

inline TlogEntry TlogScanner::take_frame(std::size_t end, const wire::MessageSpec* spec) {
  const std::size_t at = std::exchange(at_, end);
  last_stamp_ = stamp(at);
  return {.offset = at,
          .length = end - at,
          .frame = wire::Frame(file_.at(at, end - at) + stamp_size, spec),
          .time = WallTime(std::chrono::microseconds(*last_stamp_))};
}

TlogEntry TlogScanner::take_damage(std::size_t end, DamageKind cause) {
  const std::size_t at = std::exchange(at_, end);
  return {.offset = at, .length = end - at, .damage = cause};
}

bool looks_like_tlog(const Window& file, const wire::MessageTable& messages) {
  TlogScanner scanner(file, messages);
  while (const auto entry = scanner.next()) {
    if (!entry->damage) return true;
    const bool is_framed = entry->message_id || entry->damage == DamageKind::cut_record;
    // The stamp must be a date, since zeros and small numbers are common in files of any kind.
    if (is_framed && entry->offset == 0 && begins_with_date(file)) return true;
  }
  return false;
}

}  // namespace mavloom::log
