#include "analysis/input/frame_counts.hpp"

#include <utility>

namespace mavloom::analysis {
namespace {

constexpr wire::MessageId heartbeat_id = 0;
constexpr wire::MessageId attitude_id = 30;
constexpr std::int64_t max_countable_silence_us = 1'200'000;
// A longer step is more likely a late frame, or a second numbering under the same address.
constexpr unsigned max_countable_step = 128;

class SequenceCount {
 public:
  void take(const log::Record& record, wire::Frame frame) {
    // Without stamps, only the vehicle's own time can show a silence.
    const std::int64_t time_us = record.time_us.value_or(
        frame.id() == attitude_id ? record.boot_us.value_or(last_us_) : last_us_);
    const unsigned step = static_cast<std::uint8_t>(frame.sequence() - last_sequence_);
    const bool is_countable = total_.received > 0 && step > 0 && step <= max_countable_step;
    if (is_countable) total_.lost += step - 1;
    if (!is_countable || time_us - last_us_ > max_countable_silence_us) ++total_.doubts;
    ++total_.received;
    last_sequence_ = frame.sequence();
    last_us_ = time_us;
    if (frame.id() != heartbeat_id && frame.id() != attitude_id) return;
    marks_.offsets.push_back(record.offset);
    marks_.received.push_back(total_.received);
    marks_.lost.push_back(total_.lost);
    marks_.doubts.push_back(total_.doubts);
  }

  SenderFrameCounts finish() {
    for (auto* numbers : {&marks_.offsets, &marks_.received, &marks_.lost, &marks_.doubts})
      numbers->finish();
    return std::move(marks_);
  }

 private:
  SenderFrameCounts marks_;
  FrameCount total_;
  std::uint8_t last_sequence_ = 0;
  std::int64_t last_us_ = 0;
};

class FrameCountGatherer final : public log::Gatherer<FrameCounts> {
 public:
  void see(const log::Entry& entry) override {
    const log::Record& record = entry.record;
    if (entry.kind != log::Entry::Kind::record || !record.source) return;
    if (latest_ == nullptr || latest_->first != *record.source)
      latest_ = &*counts_.try_emplace(*record.source).first;
    latest_->second.take(record, *record.frame());
  }

  FrameCounts finish() override {
    FrameCounts all;
    for (auto& [source, count] : counts_) all.emplace(source, count.finish());
    return all;
  }

 private:
  std::map<wire::Address, SequenceCount> counts_;
  std::pair<const wire::Address, SequenceCount>* latest_ = nullptr;
};

}  // namespace

FrameCount SenderFrameCounts::at(std::uint64_t offset, std::size_t& hint) const {
  hint = offsets.count_below(offset, hint);
  if (hint == offsets.size()) return {};
  return {static_cast<std::uint32_t>(received[hint]), static_cast<std::uint32_t>(lost[hint]),
          static_cast<std::uint32_t>(doubts[hint])};
}

std::unique_ptr<log::Gatherer<FrameCounts>> frame_count_gatherer() {
  return std::make_unique<FrameCountGatherer>();
}

}  // namespace mavloom::analysis
