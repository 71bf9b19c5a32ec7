// Each source has its own `SequenceTracker`, and `observe` handles a frame that simply continues
// the last one inline. This file handles the rest: a change of source, a gap, and a new source. A
// frame with an unknown id may be noise, so it creates no source, and counts only if its number is
// close.

#include "monitor/loss_tracker.hpp"

#include <algorithm>

namespace mavloom::monitor {

// Some components of one system share a sequence counter. If another has used the numbers in this
// source's gap, the source skips them without counting them as lost.
void LossTracker::follow_shared_counter(std::size_t position, std::uint8_t sequence) {
  Source& source = sources_[position];
  const std::uint32_t system = source.address.system;
  if (steps_between(source.numbering.last(), sequence) == 1) {
    const bool after_sibling = latest_ != position && latest_ < sources_.size() &&
                               sources_[latest_].address.system == system;
    if (after_sibling) source.shares_counter = false;
    return;
  }
  const Source* nearest = nullptr;
  unsigned step = SequenceTracker::short_step + 1;
  for (std::size_t i = position_of({system, 0});
       i < sources_.size() && sources_[i].address.system == system; ++i) {
    const unsigned sibling_step = steps_between(sources_[i].numbering.last(), sequence);
    if (i == position || sources_[i].numbering.heard() < source.numbering.heard()) continue;
    if (sibling_step == 0 || sibling_step >= step) continue;
    nearest = &sources_[i];
    step = sibling_step;
  }
  if (nearest == nullptr) return;
  source.shares_counter = source.shares_counter || step == 1;
  if (source.shares_counter && nearest->shares_counter) {
    source.numbering.skip_to(nearest->numbering.last());
  }
}

void LossTracker::observe_another(wire::Frame frame, Instant now) {
  const wire::Address address = frame.source();
  std::size_t position = position_of(address);
  const bool checked = frame.spec() != nullptr;
  if (position < sources_.size() && sources_[position].address == address) {
    Source& source = sources_[position];
    const std::uint8_t sequence = frame.sequence();
    if (source.numbering.is_next(sequence) && !source.shares_counter) {
      source.numbering.take_next(now);
      update_detectors(source, frame, now);
    } else if (checked || is_short_step(steps_between(source.numbering.last(), sequence))) {
      if (checked) follow_shared_counter(position, sequence);
      source.thinning.on_order(source.numbering.take(frame, now), frame.id(), now);
      update_detectors(source, frame, now);
    }
  } else if (checked && make_room(now)) {
    position = position_of(address);
    const auto added =
        sources_.insert(sources_.begin() + static_cast<std::ptrdiff_t>(position),
                        {address, SequenceTracker(frame.sequence(), now), ThinningDetector(now)});
    update_detectors(*added, frame, now);
  }
  latest_ = position;
}

bool LossTracker::make_room(Instant now) {
  if (sources_.size() < max_sources) return true;
  const auto silent =
      silent_.find(sources_, now, [](const Source& each) { return each.numbering.heard(); });
  if (silent == sources_.end()) return false;
  sources_.erase(silent);
  return true;
}

std::size_t LossTracker::position_of(wire::Address address) const {
  const auto found = std::ranges::partition_point(
      sources_, [&](const Source& source) { return source.address < address; });
  return static_cast<std::size_t>(found - sources_.begin());
}

void LossTracker::reset() { sources_.clear(); }

void LossTracker::forget(wire::Address address) {
  const auto found = sources_.begin() + static_cast<std::ptrdiff_t>(position_of(address));
  if (found != sources_.end() && found->address == address) sources_.erase(found);
}

std::vector<SourceLoss> LossTracker::sources() const {
  std::vector<SourceLoss> result;
  result.reserve(sources_.size());
  for (const auto& [address, numbering, thinning, id_clash, shares_counter] : sources_) {
    result.push_back(
        {address, numbering.received(), thinning.lost(numbering), thinning.was_ever_thinned()});
  }
  return result;
}

const LossTracker::Source* LossTracker::find(wire::Address address) const {
  const std::size_t position = position_of(address);
  const bool known = position < sources_.size() && sources_[position].address == address;
  return known ? &sources_[position] : nullptr;
}

std::uint64_t LossTracker::numbering_switches(wire::Address address) const {
  const Source* source = find(address);
  return source != nullptr ? source->id_clash.switches() : 0;
}

const ThinningDetector* LossTracker::thinning(wire::Address address) const {
  const Source* source = find(address);
  return source != nullptr ? &source->thinning : nullptr;
}

}  // namespace mavloom::monitor
