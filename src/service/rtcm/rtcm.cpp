#include "mavloom/service/rtcm/rtcm.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "base/silence.hpp"
#include "mavloom/messages/gps_rtcm_data.hpp"
#include "mavloom/service/host.hpp"

namespace mavloom::service {
namespace {

constexpr std::size_t rtcm_fragment_bytes = sizeof msg::GpsRtcmData::data;
constexpr std::size_t rtcm_fragments = 4;

}  // namespace

class detail::RtcmJoiner final : public Service {
 public:
  RtcmJoiner(Host& host, std::function<void(wire::Bytes, wire::Address)> on_data)
      : Service(host, ids_of<msg::GpsRtcmData>()), on_data_(std::move(on_data)) {}

  std::uint64_t ignored() const { return ignored_; }

 private:
  // Sets are kept few and briefly, so that a sequence number does not wrap while its set is kept.
  static constexpr std::size_t max_sets = 8;
  static constexpr Duration lifetime = std::chrono::seconds(1);

  struct Set {
    unsigned sequence;
    Instant begun;
    std::array<std::optional<msg::GpsRtcmData>, rtcm_fragments> fragments{};
    bool is_told = false;
  };
  struct Sender {
    std::deque<Set> sets;
    Instant heard;
  };

  Sender* sender_at(wire::Address address) {
    if (senders_.size() == RtcmReceiver::max_senders && !senders_.contains(address)) {
      const auto silent =
          base::longest_silent(senders_, now(), [](auto& each) { return each.second.heard; });
      if (silent == senders_.end()) return nullptr;
      senders_.erase(silent);
    }
    Sender& sender = senders_[address];
    sender.heard = now();
    return &sender;
  }

  void on_frame(wire::Frame frame, const Peer& from) override {
    const auto fragment = frame.as<msg::GpsRtcmData>();
    if (!fragment || fragment->len > rtcm_fragment_bytes) return;
    const bool is_alone = (fragment->flags & 1U) == 0;
    const unsigned place = is_alone ? 0 : (fragment->flags >> 1U) & 3U;
    const unsigned sequence = fragment->flags >> 3U;

    Sender* sender = sender_at(from.address);
    if (sender == nullptr) {
      ++ignored_;
      return;
    }
    std::deque<Set>& sets = sender->sets;
    std::erase_if(sets, [&](const Set& set) { return now() - set.begun > lifetime; });
    auto set = std::find_if(sets.rbegin(), sets.rend(),
                            [&](const Set& known) { return known.sequence == sequence; });
    if (set != sets.rend() && set->fragments[place] == fragment) return;
    if (set == sets.rend() || set->fragments[place] || set->is_told) {
      if (sets.size() == max_sets) sets.pop_front();
      sets.push_back({sequence, now()});
      set = sets.rbegin();
    }
    set->fragments[place] = fragment;
    tell_if_whole(*set, from.address);
  }

  void tell_if_whole(Set& set, wire::Address source) {
    std::vector<std::uint8_t> bytes;
    for (const auto& fragment : set.fragments) {
      if (!fragment) return;
      bytes.insert(bytes.end(), fragment->data.begin(), fragment->data.begin() + fragment->len);
      if (fragment->len < rtcm_fragment_bytes || (fragment->flags & 1U) == 0) break;
    }
    set.is_told = true;
    if (!bytes.empty()) on_data_(bytes, source);
  }

  std::function<void(wire::Bytes, wire::Address)> on_data_;
  std::map<wire::Address, Sender> senders_;
  std::uint64_t ignored_ = 0;
};

void RtcmSender::send(wire::Bytes bytes) {
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), rtcm_fragments * rtcm_fragment_bytes);
    send_set(bytes.first(count));
    bytes = bytes.subspan(count);
  }
}

// A set ends at a short fragment, which may have to be an empty one, or at the fourth.
void RtcmSender::send_set(wire::Bytes bytes) {
  const bool is_split = bytes.size() > rtcm_fragment_bytes;
  const std::size_t count =
      is_split ? std::min(bytes.size() / rtcm_fragment_bytes + 1, rtcm_fragments) : 1;
  for (unsigned place = 0; place < count; ++place) {
    msg::GpsRtcmData fragment{
        .flags = static_cast<std::uint8_t>(unsigned{sequence_} << 3U | place << 1U |
                                           (is_split ? 1U : 0U)),
        .len = static_cast<std::uint8_t>(std::min(bytes.size(), rtcm_fragment_bytes))};
    std::copy_n(bytes.begin(), fragment.len, fragment.data.begin());
    bytes = bytes.subspan(fragment.len);
    host_->send(channel_, fragment);
  }
  ++sequence_;
}

RtcmReceiver::RtcmReceiver(Host& host, std::function<void(wire::Bytes, wire::Address)> on_data)
    : joiner_(std::make_unique<detail::RtcmJoiner>(host, std::move(on_data))) {}

RtcmReceiver::RtcmReceiver(RtcmReceiver&&) noexcept = default;
RtcmReceiver& RtcmReceiver::operator=(RtcmReceiver&&) noexcept = default;
RtcmReceiver::~RtcmReceiver() = default;
std::uint64_t RtcmReceiver::ignored() const { return joiner_->ignored(); }

}  // namespace mavloom::service
