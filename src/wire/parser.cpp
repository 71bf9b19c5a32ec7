// The parser has a fast path and a slow one. The fast path, `Routines::run`, reads consecutive
// valid frames. It reads them in place in the caller's block if no bytes are waiting. Otherwise the
// start of the block, or all of a short one, joins those bytes in held_ and is read there.
//
// For everything else, such as an unknown id or damage, `next_held` decides on the bytes at the
// cursor in held_:
// 1. A valid frame is delivered.
// 2. A partial frame waits for more bytes, unless a `Gap` ends the wait.
// 3. A valid frame that overlaps the candidate wins over it. It may even start inside the frame
//    last delivered, if that one lost bytes and took the next frame's in their place.
// 4. A candidate that ends where another frame starts is delivered if its id is unknown, and
//    dropped whole if another CRC_EXTRA explains its checksum.
// 5. Anything else is skipped up to the next start marker.
//
// Each decision waits until the bytes that it depends on have arrived, so the way in which the
// stream is cut into blocks cannot change it.

#include "mavloom/wire/parser.hpp"

#include <algorithm>
#include <cstring>

#include "wire/routines.hpp"
#include "wire/scan.hpp"

namespace mavloom::wire {
namespace {

// Whether more bytes could turn the candidate into a valid frame.
bool may_become_valid(const FrameCheck& check) {
  return check.status == FrameStatus::incomplete && (check.size == 0 || check.spec != nullptr);
}

}  // namespace

Parser::Parser(const MessageTable& table, ChecksumPath path)
    : table_(&table), routines_(&routines_for(path)) {}

bool Parser::waiting() const {
  if (silenced_) return false;
  if (cursor_ == size_) return !in_sync_;
  return check_held(cursor_).status != FrameStatus::incomplete || valid_frame_follows(cursor_);
}

// Fills `batch` with the next frames, and returns their number. That is 0 only once the input is
// used up.
std::size_t Parser::take(Input& input, Batch& batch) {
  if (cursor_ == size_) {
    if (const std::size_t count = take_in_place(input, batch)) return count;
  }
  for (;;) {
    const std::size_t copied = hold(input.block.subspan(input.used));
    input.used += copied;
    const std::size_t count = take_held(batch);
    if (input.used == input.block.size()) return count;
    if (count != 0) {
      // The bytes after these frames go back to the input, where they can be read in place.
      const std::size_t unread = std::min(size_ - cursor_, copied);
      size_ -= unread;
      input.used -= unread;
      awaited_ = 0;
      return count;
    }
  }
}

// Fills `batch` with valid frames that lie in the caller's block. No bytes may be waiting in held_.
std::size_t Parser::take_in_place(Input& input, Batch& batch) {
  const Run run = routines_->run(input.block, input.used, *table_, batch);
  if (run.frames == 0) return 0;
  counters_.frames += run.frames;
  regain_sync();
  input.used = run.needs_more ? input.block.size() : run.end;

  // The last frame is kept, because the next one may turn out to start inside it. The same copy
  // takes a frame that the end of the block has cut.
  const std::size_t last = batch[run.frames - 1].bytes().data() - input.block.data();
  size_ = 0;
  append(input.block.subspan(last, input.used - last));
  probe_ = 1;
  cursor_ = run.end - last;
  awaited_ = run.needs_more ? size_to_await() : 0;
  return run.frames;
}

// Fills `batch` from the cursor in held_: by the fast path if it can, or else with one frame.
inline std::size_t Parser::take_held(Batch& batch) {
  if (in_sync_) {
    const Run run = routines_->run({held_.data(), size_}, cursor_, *table_, batch);
    counters_.frames += run.frames;
    if (run.frames != 0) probe_ = batch[run.frames - 1].bytes().data() + 1 - held_.data();
    cursor_ = run.end;
    awaited_ = run.needs_more ? size_to_await() : 0;
    if (run.frames != 0 || run.needs_more) return run.frames;
  }
  const std::optional<Frame> frame = next_held(std::nullopt);
  if (frame) batch[0] = *frame;
  return frame ? 1 : 0;
}

// How far held_ must fill before the unfinished frame at the cursor can be decided, if in sync.
inline std::size_t Parser::size_to_await() const {
  if (size_ - cursor_ < sizing_bytes) return std::min(size_ + 1, held_.size());
  return std::min(cursor_ + Frame(&held_[cursor_], nullptr).size(), held_.size());
}

std::optional<Frame> Parser::take_at(Gap gap) {
  if (const std::optional<Frame> frame = next_held(gap)) return frame;
  if (cursor_ == size_) regain_sync();
  if (gap == Gap::end) probe_ = cursor_ = size_ = 0;
  if (gap != Gap::datagram) silenced_ = true;
  return std::nullopt;
}

// Appends the start of `block` to held_, and returns how many bytes that took.
inline std::size_t Parser::hold(Bytes block) {
  const std::size_t wanted = std::min(block.size(), max_frame_size);
  if (held_.size() - size_ < wanted) {
    const std::size_t done = std::min(probe_, cursor_);
    std::memmove(held_.data(), held_.data() + done, size_ - done);
    probe_ -= done;
    cursor_ -= done;
    size_ -= done;
  }
  const std::size_t count = std::min(wanted, held_.size() - size_);
  append(block.first(count));
  return count;
}

std::optional<Frame> Parser::next_held(std::optional<Gap> gap) {
  awaited_ = 0;
  while (cursor_ < size_) {
    const FrameCheck check = check_held(cursor_);
    if (check.status == FrameStatus::valid) return deliver(check);
    const bool growing =
        in_sync_ ? check.status == FrameStatus::incomplete : may_become_valid(check);
    if (growing && worth_waiting_for(cursor_, gap)) {
      awaited_ = std::min(cursor_ + check.size, held_.size());
      break;
    }

    const Answer framed = looks_framed(check, gap);
    if (framed == Answer::not_yet) break;
    const Answer overlapped =
        find_overlapping(cursor_ + (framed == Answer::yes ? check.size : 0), gap);
    if (overlapped == Answer::not_yet) break;

    if (overlapped == Answer::yes) {
      skip_to(probe_, check);
    } else if (framed == Answer::no) {
      const std::uint8_t* first = held_.data();
      skip_to(std::find_if(first + cursor_ + 1, first + size_, is_marker) - first, check);
    } else if (check.status == FrameStatus::unknown_id) {
      return deliver(check);
    } else {
      drop_mismatch(check);
    }
  }
  return std::nullopt;
}

FrameCheck Parser::check_held(std::size_t at) const {
  return routines_->check({held_.data(), size_}, at, *table_);
}

bool Parser::worth_waiting_for(std::size_t at, std::optional<Gap> gap) const {
  return gap == Gap::silence ? !valid_frame_follows(at) : gap != Gap::end;
}

// Whether an undelivered valid frame starts after `at`, or before it in the last frame.
bool Parser::valid_frame_follows(std::size_t at) const {
  for (std::size_t start = std::min(at, probe_); start < size_; ++start) {
    if (!is_marker(held_[start])) continue;
    const FrameCheck check = check_held(start);
    if (check.status == FrameStatus::valid && start + check.size > cursor_) return true;
  }
  return false;
}

bool Parser::whole_frames_fill_the_rest() const {
  std::size_t at = cursor_;
  while (at + v1_header_size < size_ && is_marker(held_[at]))
    at += Frame(&held_[at], nullptr).size();
  return at == size_;
}

// Whether the bytes at the cursor are shaped like a frame that we lack the definition to check.
Parser::Answer Parser::looks_framed(const FrameCheck& check, std::optional<Gap> gap) const {
  const bool unknown = check.status == FrameStatus::unknown_id && in_sync_;
  if (!unknown && check.status != FrameStatus::bad_checksum) return Answer::no;
  const std::size_t end = cursor_ + check.size;
  if (end < size_ && !is_marker(held_[end])) return Answer::no;
  if (!unknown && !implied_crc_extra({&held_[cursor_], check.spec})) return Answer::no;
  return end < size_ || gap ? Answer::yes : Answer::not_yet;
}

// Moves probe_ to the first valid frame that starts before `end` and ends after the cursor.
Parser::Answer Parser::find_overlapping(std::size_t end, std::optional<Gap> gap) {
  // At a gap, a whole frame at the cursor wins over a partial frame that overlaps it.
  const bool settled =
      end > cursor_ && gap && (gap != Gap::datagram || whole_frames_fill_the_rest());
  for (; probe_ < end; ++probe_) {
    if (!is_marker(held_[probe_]) || probe_ == cursor_) continue;
    const FrameCheck check = check_held(probe_);
    if (check.status == FrameStatus::valid && probe_ + check.size > cursor_) return Answer::yes;
    if (may_become_valid(check) && !settled && worth_waiting_for(probe_, gap)) {
      return Answer::not_yet;
    }
  }
  return Answer::no;
}

Frame Parser::deliver(const FrameCheck& check) {
  const Frame frame(&held_[cursor_], check.spec);
  ++counters_.frames;
  if (check.spec == nullptr) ++counters_.unknown_frames;
  step_over(check.size);
  return frame;
}

void Parser::step_over(std::size_t size) {
  probe_ = cursor_ + 1;
  cursor_ += size;
  regain_sync();
}

void Parser::regain_sync() {
  in_sync_ = true;
  stretch_ = 0;
  failed_rest_ = 0;
}

// Gives up the candidate at the cursor, and continues at `at`. That lies before the cursor if the
// frame last delivered had lost bytes.
void Parser::skip_to(std::size_t at, const FrameCheck& failed) {
  if (at < cursor_) {
    ++counters_.damaged_stretches;
  } else {
    // A marker byte inside a bad frame is not counted as another bad frame.
    const bool bad_flags = failed.status == FrameStatus::bad_flags;
    if (failed_rest_ == 0 && (bad_flags || failed.status == FrameStatus::bad_checksum)) {
      ++(bad_flags ? counters_.bad_flags : counters_.bad_checksums);
      failed_rest_ = failed.size;
    }
    const std::size_t count = at - cursor_;
    const auto begun = [](std::size_t bytes) {
      return (bytes + max_frame_size - 1) / max_frame_size;
    };
    counters_.damaged_stretches += begun(stretch_ + count) - begun(stretch_);
    counters_.skipped_bytes += count;
    stretch_ = (stretch_ + count) % max_frame_size;
    failed_rest_ -= std::min(failed_rest_, count);
  }
  in_sync_ = false;
  probe_ = cursor_ = at;
}

void Parser::drop_mismatch(const FrameCheck& check) {
  if (is_confirmed_difference(*check.spec, *implied_crc_extra({&held_[cursor_], check.spec}))) {
    ++counters_.dialect_mismatches;
    if (mismatch_listener_ != nullptr) mismatch_listener_->on_mismatch({&held_[cursor_], nullptr});
  } else {
    ++counters_.bad_checksums;
    counters_.skipped_bytes += check.size;
    if (in_sync_) ++counters_.damaged_stretches;
  }
  step_over(check.size);
}

// Counts one more mismatch, and returns whether it is a confirmed difference. Unconfirmed suspects
// are kept newest first, so that those caused by random damage are the ones that get replaced.
bool Parser::is_confirmed_difference(const MessageSpec& spec, std::uint8_t their_extra) {
  DialectDifference* const unconfirmed = suspects_.data() + confirmed_;
  DialectDifference* const end = suspects_.data() + suspects_.size();
  DialectDifference* suspect = std::find_if(suspects_.data(), end, [&](const auto& seen) {
    return seen.count != 0 && seen.id == spec.id && seen.their_extra == their_extra;
  });
  if (suspect == end) {
    if (unconfirmed == end) return false;
    *--suspect = {spec.id, spec.crc_extra, their_extra, 0};
  }
  const bool confirmed = ++suspect->count >= difference_threshold;
  if (suspect >= unconfirmed) {
    std::rotate(unconfirmed, suspect, suspect + 1);
    if (confirmed) ++confirmed_;
  }
  return confirmed;
}

}  // namespace mavloom::wire
