#include "node/shaping/shaper.hpp"

#include <algorithm>
#include <numeric>

#include "mavloom/wire/signing.hpp"
#include "node/hub/peer_output.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {
namespace {

using schedule::FrameQueue;
using schedule::Turn;

// These are bytes, in the order of `schedule::Lane`. The lane of manual control is short, since
// stale stick positions are worse than none. That of transfers holds a whole list of parameters.
constexpr std::array<std::size_t, schedule::lane_count> lane_sizes = {16384, 32768, 2048, 163840,
                                                                      32768};

// This limit is in bytes/s. UDP never pushes back, and a faster transfer would overflow the
// receiver's socket.
constexpr float unpaced_bulk_limit = 2e6;

// The queue has a slot for the newest frame of each stream. Links with many peers get fewer slots
// for each, to save memory.
constexpr std::size_t few_peers = 16;
constexpr std::size_t slots_with_few_peers = 512;
constexpr std::size_t slots_with_many_peers = 64;

constexpr Duration shaper_idle_time = std::chrono::seconds(5);

FrameQueue::Memory memory_in(std::span<FrameQueue::Slot> slots, std::uint8_t* bytes) {
  FrameQueue::Memory memory{.states = slots};
  for (std::size_t i = 0; i < lane_sizes.size(); ++i) {
    memory.lanes[i] = {bytes, lane_sizes[i]};
    bytes += lane_sizes[i];
  }
  return memory;
}

schedule::SchedulerSettings scheduler_settings(const ShapingConfig& config) {
  return {.budget = static_cast<float>(config.budget.value_or(schedule::unlimited)),
          .bulk_share = static_cast<float>(config.bulk_share)};
}

}  // namespace

Shaper::Shaper(PeerOutput& output)
    : output_(output),
      link_(output.link()),
      loop_(link_.core.loop()),
      scheduler_(scheduler_settings(link_.config.shaping)),
      slots_(link_.routing.ports.size() <= few_peers ? slots_with_few_peers
                                                     : slots_with_many_peers),
      lanes_(std::make_unique_for_overwrite<std::uint8_t[]>(
          std::accumulate(lane_sizes.begin(), lane_sizes.end(), std::size_t{0}))),
      queue_(scheduler_, memory_in(slots_, lanes_.get()), *this),
      window_(link_.config.transport.scheme),
      timer_(loop_.make_timer([this] { on_timer(); })),
      last_needed_(loop_.now()) {}

Shaper::~Shaper() { queue_.clear(); }

route::OptionalDrop Shaper::submit(wire::Frame frame, Provenance provenance, Instant now) {
  route::OptionalDrop drop_reason;
  if (fed_bytes_) {
    *fed_bytes_ += send(frame, provenance, drop_reason);
    return drop_reason;
  }
  const auto tag = static_cast<std::uint8_t>(provenance);
  const bool is_transfer = schedule::lane_of(frame.id()) == schedule::Lane::transfer;
  const bool was_empty = queue_.frames() == 0;
  if (frame.is_signed()) senders_link_ids_.set(wire::signature_link_id(frame));
  bool is_queued = false;
  if (is_transfer && provenance == Provenance::own && !feeds_.empty()) {
    // A vehicle's transfers are pulled, so a transfer message that it pushes is a reply.
    is_queued = queue_.push(frame, schedule::Lane::reply, tag);
  } else if (is_transfer && may_sign_anew(frame, provenance)) {
    is_queued = queue_.push_to_sign_anew(frame, now, tag);
  } else {
    is_queued = queue_.push(frame, now, tag);
  }
  if (!is_queued) return route::DropReason::queue_full;
  is_passing_through_ = was_empty;
  run_pass(now, false);
  is_passing_through_ = false;
  return drop_reason;
}

// A frame that was overtaken needs a newer signature, which must vouch for nothing that the old one
// did not. Frames for an autopilot are not signed anew: it follows only 16 signed streams, and what
// stations send to it comes a few frames at a time.
bool Shaper::may_sign_anew(wire::Frame frame, Provenance provenance) const {
  if (!frame.is_signed() || frame.spec() == nullptr || link_.key == nullptr ||
      !link_.config.signing.sign || output_.port().leads_to_autopilot) {
    return false;
  }
  const auto origin = link_.core.outputs().find(link_.core.origin().peer);
  if (origin == link_.core.outputs().end()) return false;
  const auto& checked_with = origin->second->link().key;
  return checked_with == link_.key ||
         (checked_with == nullptr && provenance == Provenance::trusted);
}

// A receiver keeps the newest timestamp for each link id, so ours must be one that no sender uses.
wire::FrameBuffer Shaper::signed_anew(wire::Frame frame) {
  auto id = static_cast<std::uint8_t>(UINT8_MAX - link_.id);
  for (std::size_t tries = 0; tries < senders_link_ids_.size() && senders_link_ids_[id]; ++tries) {
    --id;
  }
  return link_.key->sign(frame, id, loop_.wall_time());
}

void Shaper::wake() { timer_->set(loop_.now()); }

void Shaper::on_disconnected() {
  queue_.clear();
  offers_.clear();
  timer_->set(never);
}

void Shaper::remove(Feed& feed) {
  std::erase(feeds_, &feed);
  std::erase(offers_, &feed);
}

void Shaper::offer_bulk(Feed& feed) {
  if (std::ranges::find(offers_, &feed) == offers_.end()) offers_.push_back(&feed);
  schedule::SchedulerSettings settings = scheduler_.settings();
  if (std::exchange(settings.bulk_limit, unpaced_bulk_limit) != unpaced_bulk_limit) {
    scheduler_.configure(settings);
  }
  scheduler_.on_bulk();
  wake();
}

void Shaper::on_timer() { run_pass(loop_.now(), true); }

// A feed sends through the router, so it cannot be called while the router is delivering.
void Shaper::run_pass(Instant now, bool may_call_feeds) {
  if (output_.peer() == nullptr) return;
  bool is_blocked = false;
  scheduler_.begin_pass(now);
  for (; const std::optional<Turn> turn = scheduler_.next(now); now = loop_.now()) {
    const bool is_offered = turn->kind == Turn::Kind::bulk && !offers_.empty();
    const auto next = is_offered && is_feeds_bulk_turn_ ? std::nullopt : queue_.peek(*turn, now);
    const bool is_fed =
        !next && (is_offered || (turn->stream != nullptr && !queue_.holds(turn->stream)));
    if (!next && !is_fed) {
      scheduler_.skip(*turn);
      continue;
    }
    if (is_fed && !may_call_feeds) break;
    is_blocked = !window_.has_room(*output_.peer(), now);
    if (is_blocked) {
      scheduler_.blocked();
      last_needed_ = now;
      break;
    }
    if (turn->kind == Turn::Kind::bulk) is_feeds_bulk_turn_ = !is_fed;
    if (is_fed) {
      take_fed_turn(*turn);
    } else {
      send_queued(*next);
    }
  }
  const Instant deadline = is_blocked ? window_.retry_at() : scheduler_.deadline();
  if (deadline < timer_->deadline() || may_call_feeds) timer_->set(deadline);
}

void Shaper::send_queued(const schedule::FrameQueue::Next& next) {
  route::OptionalDrop drop_reason;
  wire::FrameBuffer resigned;
  if (next.needs_new_signature && !is_passing_through_) resigned = signed_anew(next.frame);
  const std::size_t bytes = send(resigned.empty() ? next.frame : resigned.frame(),
                                 static_cast<Provenance>(next.tag), drop_reason);
  if (drop_reason) count_as_dropped(next.frame, *drop_reason);
  queue_.pop(next, bytes);
}

void Shaper::take_fed_turn(Turn turn) {
  fed_bytes_ = 0;
  if (turn.stream != nullptr) {
    static_cast<FedStream*>(turn.stream)->send();
  } else {
    Feed* const feed = offers_.front();
    offers_.pop_front();
    if (feed->send_bulk() && std::ranges::find(offers_, feed) == offers_.end()) {
      offers_.push_back(feed);
    }
  }
  const std::size_t bytes = *std::exchange(fed_bytes_, std::nullopt);
  if (bytes != 0) {
    scheduler_.sent(turn, bytes);
  } else if (turn.stream != nullptr) {
    scheduler_.skip(turn);
  }
}

// This returns the bytes that the frame took on the link, a signature included.
std::size_t Shaper::send(wire::Frame frame, Provenance provenance,
                         route::OptionalDrop& drop_reason) {
  const Instant now = loop_.now();
  const std::uint64_t before = link_.bytes_out;
  drop_reason = output_.emit(frame, provenance, now);
  const std::size_t bytes = link_.bytes_out - before;
  window_.on_sent(bytes, now);
  return bytes;
}

void Shaper::on_loss(wire::Frame frame, schedule::Loss loss) {
  using enum route::DropReason;
  switch (loss) {
    case schedule::Loss::replaced:
      return count_as_dropped(frame, replaced);
    case schedule::Loss::overtaken:
      return count_as_dropped(frame, overtaken);
    case schedule::Loss::cleared:
      return count_as_dropped(frame, link_down);
    case schedule::Loss::crowded_out:
      return count_as_dropped(frame, queue_full);
  }
}

void Shaper::count_as_dropped(wire::Frame frame, route::DropReason reason) {
  route::recount_as_dropped(link_.routing.out, reason, route::summarize(frame, loop_.now()), 1);
}

void Shaper::adjust(wire::Frame first, schedule::StreamSettings& settings) {
  const schedule::StreamSettings wanted =
      settings_for(first.id(), {.min_hz = settings.min_hz}, link_.config.shaping);
  settings.priority = wanted.priority;
  settings.min_hz = wanted.min_hz;
}

bool Shaper::is_needless(Instant now) const {
  // The shaper stays while a radio reports, since steering needs the byte counts from before the
  // radio first pushes back.
  return now - last_needed_ > shaper_idle_time && feeds_.empty() && queue_.frames() == 0 &&
         !link_.config.shaping.budget && !scheduler_.is_radio_reporting();
}

ShapingStatistics Shaper::statistics() const {
  const Instant now = loop_.now();
  ShapingStatistics result{.is_steered = scheduler_.is_steered(),
                           .multiplier = scheduler_.multiplier(),
                           .queued_frames = queue_.frames(),
                           .queued_bytes = queue_.bytes()};
  if (scheduler_.capacity() != schedule::unlimited) result.capacity = scheduler_.capacity();
  for (const Feed* feed : feeds_) feed->report(result.streams, now);
  queue_.for_each_state([&](wire::Address source, wire::MessageId id, const auto& stream) {
    result.streams.push_back({source, id, stream.statistics(now)});
  });
  return result;
}

}  // namespace mavloom::node
