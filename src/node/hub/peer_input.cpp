#include "node/hub/peer_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/wire/address_text.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {
namespace {

constexpr Duration signature_warning_interval = std::chrono::seconds(60);
constexpr std::size_t max_differences_per_link = 64;

struct Refusal {
  route::DropReason reason;
  std::string_view explanation;
};

Refusal refusal_of(wire::Verdict verdict) {
  using enum route::DropReason;
  switch (verdict) {
    case wire::Verdict::unsigned_frame:
      return {missing_signature, "is not signed"};
    case wire::Verdict::replayed:
      return {replayed, "is no newer than one before it"};
    case wire::Verdict::too_old:
      return {replayed, "is signed with a time over a minute old: check the sender's clock"};
    case wire::Verdict::too_many_streams:
      return {bad_signature, "would pass the limit of signed streams"};
    default:
      return {bad_signature, "is signed with another key"};
  }
}

}  // namespace

PeerInput::PeerInput(Owner& owner, link::Peer& peer, std::shared_ptr<PeerOutput> output)
    : owner_(owner),
      peer_(peer),
      output_(std::move(output)),
      link_(output_->link()),
      parser_(link_.core.messages()),
      last_heard_(link_.core.loop().now()) {
  parser_.set_mismatch_listener(this);
}

void PeerInput::on_bytes(wire::Bytes bytes, bool ends_datagram) {
  const Crossing at = crossing(link_.core.loop().now());
  parsing_time_ = last_heard_ = at.time;
  link_.bytes_in += bytes.size();
  for (Observer* observer : link_.core.observers()) observer->on_bytes(at, bytes.size());

  const auto on_frame = [&](wire::Frame frame) { take(frame, at); };
  parser_.feed(bytes, on_frame);
  if (ends_datagram) parser_.pause(wire::Gap::datagram, on_frame);
  count(at);
  owner_.on_spoke(*this);

  if (!parser_.waiting()) return;
  if (!silence_timer_)
    silence_timer_ = link_.core.loop().make_timer([this] { on_silence_timer(); });
  if (silence_timer_->deadline() == never) silence_timer_->set(at.time + silence);
}

void PeerInput::on_silence_timer() {
  if (!parser_.waiting()) return;
  const Instant now = link_.core.loop().now();
  if (now < last_heard_ + silence) return silence_timer_->set(last_heard_ + silence);
  pause(wire::Gap::silence, crossing(now));
}

void PeerInput::pause(wire::Gap gap, const Crossing& at) {
  parsing_time_ = at.time;
  parser_.pause(gap, [&](wire::Frame frame) { take(frame, at); });
  count(at);
}

void PeerInput::on_unsent(std::size_t frames, std::string_view /*cause*/) {
  output_->on_unsent(frames);
}

void PeerInput::on_closed() {
  // The output is disconnected first, so that no answer to the last frames is queued for a peer
  // that has gone.
  if (!shares_output()) output_->connect(nullptr);
  pause(wire::Gap::end, crossing(link_.core.loop().now()));
  owner_.on_closed(*this);
}

void PeerInput::take(wire::Frame frame, const Crossing& at) {
  loss_.observe(frame, at.time);
  link_.core.show(&Observer::on_frame, at, frame);
  if (frame.spec() != nullptr && !std::exchange(has_spoken_, true)) peer_.confirm();
  if (link_.key != nullptr && !passes_signature_check(frame, at.time)) return;
  if (frame.spec() != nullptr) output_->hear(frame, at.time);
  link_.core.forward(output_->port(), frame, at);
}

void PeerInput::on_mismatch(wire::Frame frame) {
  const Crossing at = crossing(parsing_time_);
  loss_.observe(frame, at.time);
  link_.core.show(&Observer::on_other_dialect, at, frame);
}

bool PeerInput::passes_signature_check(wire::Frame frame, Instant now) {
  const wire::Verdict verdict = link_.key->verify(frame, link_.core.loop().wall_time());
  if (verdict == wire::Verdict::ok || verdict == wire::Verdict::replayed) {
    wrong_keys_.on_good_signature(frame);
  }
  const bool may_be_unsigned =
      !link_.config.signing.require || schedule::is_radio_report(frame.id());
  if (verdict == wire::Verdict::ok ||
      (verdict == wire::Verdict::unsigned_frame && may_be_unsigned) ||
      (link_.passes_unchecked && link_.passes_unchecked(frame))) {
    return true;
  }
  const Refusal refusal = refusal_of(verdict);
  route::Port& port = output_->port();
  const bool is_copy =
      link_.core.router().refuse(port, frame, refusal.reason, now) != refusal.reason;
  if (verdict == wire::Verdict::bad_signature) {
    wrong_keys_.on_bad_signature(frame);
  } else if (!is_copy && frame.spec() != nullptr) {  // An unknown id may be noise.
    warn_of_signature(frame.source(), refusal.explanation, now);
  }
  return false;
}

void PeerInput::warn_of_signature(wire::Address source, std::string_view explanation, Instant now) {
  if (now < link_.next_signature_warning) return;
  link_.next_signature_warning = now + signature_warning_interval;
  link_.core.notify(Notice::Level::warning,
                    fmt::format("{}: dropped a frame from {} that {}", output_->port().label,
                                wire::to_text(source), explanation));
}

void PeerInput::count(const Crossing& at) {
  using Counters = wire::ParserCounters;
  const Counters& current = parser_.counters();
  const bool has_mismatches = current.dialect_mismatches != counted_.dialect_mismatches;
  const bool has_damage = has_mismatches || current.skipped_bytes != counted_.skipped_bytes;
  for (const auto counter : {&Counters::frames, &Counters::unknown_frames, &Counters::skipped_bytes,
                             &Counters::bad_checksums, &Counters::bad_flags,
                             &Counters::dialect_mismatches, &Counters::damaged_stretches}) {
    link_.parser.*counter += current.*counter - counted_.*counter;
  }
  counted_ = current;
  loss_.set_damaged_stretches(current.damaged_stretches);
  if (const auto sender = wrong_keys_.take_sender_with_wrong_key(current.skipped_bytes != 0)) {
    warn_of_signature(*sender, refusal_of(wire::Verdict::bad_signature).explanation, at.time);
  }
  if (has_mismatches) report_differences();
  if (!has_damage) return;
  for (Observer* observer : link_.core.observers()) observer->on_damage(at, link_.parser);
}

void PeerInput::report_differences() {
  auto& known = link_.differences;
  for (const wire::DialectDifference& found : parser_.differences()) {
    const auto same = std::find_if(known.begin(), known.end(), [&](const auto& each) {
      return each.id == found.id && each.their_extra == found.their_extra;
    });
    if (same != known.end()) {
      same->count = std::max(same->count, found.count);
    } else if (known.size() < max_differences_per_link) {
      known.push_back(found);
      link_.core.notify(
          Notice::Level::warning,
          fmt::format("{}: probable dialect difference: {} (id {}) arrives with CRC_EXTRA {}, and "
                      "ours is {}. It is dropped; load the sender's XML with --dialect",
                      output_->port().label, link_.core.dialect().message(found.id)->name, found.id,
                      found.their_extra, found.our_extra));
    }
  }
}

}  // namespace mavloom::node
