#include "log/time/anchor_check.hpp"

#include <algorithm>
#include <cmath>

// A vehicle's boot time may jump because the link was out, the vehicle rebooted, or the time is
// false. Anchors may be seconds or minutes apart, so their number says little about how much time
// has passed, and the rules for dense on-board stamps do not fit. There are two kinds of witness:
//
// - The next few anchors, which go on either from the jump or from the time before it.
// - The receiver's clock. If it ran as far as the vehicle's between two anchors, they are of one
//   boot. The reverse does not hold: a link may delay frames, the receiver's clock may be set, and
//   a simulator may run at any speed.
//
// A step back is put to the witnesses if `is_restart` holds, which is also what starts an epoch.

namespace mavloom::log {
namespace {

using AnchorSpan = std::span<const Anchor>;

constexpr std::size_t near_witnesses = 3;  // These count without the receiver's clock.
constexpr double max_anchor_error_s = static_cast<double>(max_stamp_error_us) / second_us;
constexpr double max_frame_delay_s = static_cast<double>(max_boot_drop_us) / second_us;

std::int64_t boot_us_of(const Anchor& anchor) { return std::llround(anchor.seconds * second_us); }

AnchorSpan at_most(AnchorSpan anchors, std::size_t count) {
  return anchors.first(std::min(count, anchors.size()));
}

double waited_s(const Anchor& from, const Anchor& to) {
  return std::max(in_seconds(to.log_us - from.log_us), 0.0);
}

// Tells how much further the vehicle's clock ran than the receiver's.
double lead_s(const Anchor& from, const Anchor& to) {
  return to.seconds - from.seconds - waited_s(from, to);
}

bool outruns_receiver(const Anchor& from, const Anchor& to) {
  return lead_s(from, to) > 2 * max_anchor_error_s;
}

bool keeps_pace(const Anchor& from, const Anchor& to) {
  return to.seconds >= from.seconds && std::abs(lead_s(from, to)) <= 2 * max_anchor_error_s;
}

bool restarts(const Anchor& from, const Anchor& to) {
  return is_restart(boot_us_of(from), boot_us_of(to));
}

// The anchors of a boot that began after `anchor` was received say nothing about `anchor`.
AnchorSpan before_next_boot(const Anchor& anchor, AnchorSpan later) {
  const auto end = std::ranges::find_if(later, [&](const Anchor& next) {
    return restarts(anchor, next) && next.seconds <= waited_s(anchor, next);
  });
  return {later.begin(), end};
}

// Tells whether the next anchors fall back to between `floor_s` and `anchor`.
bool is_ahead_of_next(const Anchor& anchor, AnchorSpan later, double floor_s) {
  const AnchorSpan witnesses = at_most(later, near_witnesses);
  const auto behind_by = [&](double lag_s) {
    return std::ranges::count_if(witnesses, [&](const Anchor& next) {
      return next.seconds >= floor_s && next.seconds < anchor.seconds - lag_s;
    });
  };
  return behind_by(max_frame_delay_s) > 0 ||
         2 * behind_by(max_anchor_error_s) > std::ssize(witnesses);
}

bool is_false_jump(const Anchor& latest, const Anchor& anchor, AnchorSpan later) {
  const double lead = lead_s(latest, anchor);
  if (anchor.seconds - latest.seconds < max_anchor_error_s ||
      std::abs(lead) < max_anchor_error_s / 2) {
    return false;
  }
  const AnchorSpan witnesses = before_next_boot(anchor, later);
  if (witnesses.empty()) return outruns_receiver(latest, anchor);
  // A run of false times, or one before an outage, ends where the earlier clock is heard again.
  const auto resumes = [&](const Anchor& next) {
    return keeps_pace(latest, next) &&
           (lead > max_frame_delay_s || next.seconds < anchor.seconds - max_anchor_error_s);
  };
  if (outruns_receiver(latest, anchor) && std::ranges::any_of(witnesses, resumes)) return true;
  return is_ahead_of_next(anchor, witnesses, latest.seconds);
}

// A new boot may pass the old one's time soon, or during an outage. So the old clock is back only
// if the time jumps up to it.
bool is_confirmed_restart(const Anchor& latest, const Anchor& anchor, AnchorSpan later) {
  const Anchor* previous = &anchor;
  for (std::size_t i = 0; i < later.size(); ++i) {
    const Anchor& next = later[i];
    if (next.seconds < latest.seconds || !outruns_receiver(*previous, next)) {
      previous = &next;
      continue;
    }
    const bool stays = i + 1 == later.size() || later[i + 1].seconds >= latest.seconds;
    if (keeps_pace(latest, next) || (i < near_witnesses && stays)) return false;
  }
  return previous != &anchor;
}

}  // namespace

AnchorVerdict judge_anchor(const Anchor* latest, AnchorSpan anchors, std::size_t index) {
  using enum AnchorVerdict;
  const Anchor& anchor = anchors[index];
  const AnchorSpan later = at_most(anchors.subspan(index + 1), all_witnesses);
  if (latest != nullptr && anchor.seconds >= latest->seconds)
    return is_false_jump(*latest, anchor, later) ? ignored : believed;
  if (latest != nullptr && !restarts(*latest, anchor)) return ignored;

  // This anchor would be the first of a session, so only later ones can show that it is false.
  if (is_ahead_of_next(anchor, before_next_boot(anchor, later), 0)) return ignored;
  if (latest == nullptr)
    return index == 0 && !later.empty() && outruns_receiver(anchor, later[0]) ? ignored : believed;
  if (!is_confirmed_restart(*latest, anchor, later)) return ignored;
  // Anchors count milliseconds, so a restart at the range of a count of microseconds is a reboot.
  const std::int64_t latest_us = boot_us_of(*latest);
  return latest_us > counter_range && is_wrap(latest_us, boot_us_of(anchor)) ? wrap : reboot;
}

}  // namespace mavloom::log
