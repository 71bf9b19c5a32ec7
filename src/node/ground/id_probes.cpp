#include "node/ground/id_probes.hpp"

#include <algorithm>

namespace mavloom::node {
namespace {

// Another program has this many chances to hear each round of probes.
constexpr int echoes_of_a_round = 4;
constexpr int most_probes_of_a_round = 16;
constexpr Duration quick_probe_interval = std::chrono::milliseconds(20);
constexpr Duration probe_interval = std::chrono::milliseconds(250);

// A claim ends after this long without an echo, as not every vehicle answers TIMESYNC. It is long
// enough to hear the heartbeat of another program with our address.
constexpr Duration wait_for_first_echo = std::chrono::milliseconds(1500);
constexpr Duration time_to_object = std::chrono::milliseconds(100);
constexpr Duration longest_round = most_probes_of_a_round * probe_interval;

}  // namespace

void IdProbes::claim(Instant now) {
  probes_left_ = 0;
  announce(now);
  earliest_end_.reset();
  claim_end_ = now + wait_for_first_echo;
}

void IdProbes::announce(Instant now) {
  if (probes_left_ > 0) return;
  probes_left_ = most_probes_of_a_round;
  echoes_wanted_ = echoes_of_a_round;
  quick_probes_left_ = echoes_of_a_round - 1;
  next_ = now;
}

std::uint8_t IdProbes::sent(Instant now) {
  if (probes_left_ > 0 && now >= next_) {
    const bool is_quick = quick_probes_left_-- > 0;
    next_ = --probes_left_ == 0 ? never : now + (is_quick ? quick_probe_interval : probe_interval);
  }
  sent_at_[++number_] = now;
  return number_;
}

void IdProbes::echoed(std::uint8_t number, Instant now) {
  const bool is_enough = --echoes_wanted_ <= 0;
  if (is_enough) {
    probes_left_ = 0;
    next_ = never;
  }
  if (claim_end_ == never) return;
  if (!earliest_end_) {
    // Whoever holds the id hears this echo too, and its objection takes one more round trip.
    earliest_end_ = now + std::min(now - sent_at_[number], longest_round) + time_to_object;
    claim_end_ = *earliest_end_ + longest_round;
  }
  if (is_enough) claim_end_ = *earliest_end_;
}

}  // namespace mavloom::node
