#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/messages/hub_thread.hpp"
#include "bindings/messages/inbox.hpp"
#include "bindings/messages/message.hpp"
#include "bindings/messages/parts.hpp"
#include "bindings/without_gil.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/node/config.hpp"
#include "mavloom/node/replay_hold.hpp"

namespace mavloom::python {
namespace {

/// One link, whose frames end in inboxes.
class RawLinkContent final : public HubThread::Content, private node::Observer {
 public:
  RawLinkContent(node::EventLoop& loop, Notices& notices, std::string_view spelling,
                 wire::Address address, const std::shared_ptr<Inbox>& inbox)
      : config_(value_of(node::parse_link(spelling, &inbox->dialect()))),
        subscribers_{{inbox, {}}},
        hub_(loop, {inbox->dialect(), notices.handler()}),
        address_(address),
        observation_(hub_.observe(*this)),
        hold_(node::hold_replays_while(hub_, [inbox] { return inbox->is_full(); })) {
    // No frame goes on to another peer, so a replay need not withhold the commands in its log.
    config_.policy.ends_here = true;
    config_.policy.keeps_copies = config_.signing.key_file.empty();
    config_.transport.replay_ground = is_replay();
    link_ = value_of(hub_.add_link(config_));
  }

  ~RawLinkContent() override {
    for (const Subscriber& subscriber : subscribers_) subscriber.inbox->close();
  }

  node::Hub& hub() override { return hub_; }

  void subscribe(std::shared_ptr<Inbox> inbox, std::vector<wire::MessageId> ids) {
    if (is_replay()) {
      raise_error({ErrorCode::unsupported, "a replay has one reader: open the file once more"});
    }
    std::erase_if(subscribers_, [](const Subscriber& each) { return each.inbox->is_closed(); });
    subscribers_.push_back({std::move(inbox), std::move(ids)});
  }

  /// Whether a peer took it. Empty if it was not sent, as the link is still on its first attempt to
  /// connect.
  std::optional<bool> send(const service::Packet& packet) {
    if (is_replay()) raise_error({ErrorCode::unsupported, "nothing can be sent to a replay"});
    if (is_first_attempt_) return std::nullopt;
    if (!component_) component_ = hub_.attach(address_, nullptr);

    const std::size_t offset = packet.spec().target_system_offset;
    const std::uint32_t target = offset < packet.payload().size() ? packet.payload()[offset] : 0;
    const std::vector<node::PeerStatistics> peers = hub_.statistics(link_)->peers;
    const auto leads_to_target = [&](const node::PeerStatistics& peer) {
      return std::ranges::count(peer.sources, target, &wire::Address::system) != 0;
    };
    // The routes would drop a frame for a system that has not been heard, or that has our own id.
    const bool is_heard = std::ranges::any_of(peers, leads_to_target) && target != 0;
    bool is_taken = false;
    for (const node::PeerStatistics& peer : peers) {
      if (is_heard ? leads_to_target(peer) : peer.active) {
        is_taken |= component_->send(packet.spec(), packet.payload(), peer.id);
      }
    }
    return is_taken;
  }

 private:
  struct Subscriber {
    std::shared_ptr<Inbox> inbox;
    std::vector<wire::MessageId> ids;  ///< Empty for all.
  };

  bool is_replay() const { return link::traits_of(config_.transport).is_replay; }

  void on_admitted(const node::Crossing& /*at*/, wire::Frame frame) override {
    if (!config_.policy.in.passes(frame)) return;
    if (!std::exchange(is_in_burst_, true)) begin_burst();
    for (const auto& [inbox, ids] : subscribers_) {
      if (ids.empty() || std::ranges::find(ids, frame.id()) != ids.end())
        inbox->add_frame(frame, burst_time_);
    }
  }

  // A burst is what the loop reads in one turn, which takes well under a millisecond.
  void begin_burst() {
    burst_time_ = hub_.loop().wall_time();
    // This runs when the loop has read all that was waiting, so a burst wakes Python only once.
    waking_ = hub_.loop().after({}, [this] {
      is_in_burst_ = false;
      for (const Subscriber& subscriber : subscribers_) subscriber.inbox->wake_readers();
    });
  }

  void on_state(node::LinkId /*link*/, link::State state, std::string_view detail) override {
    if (state != link::State::connecting || !detail.empty()) is_first_attempt_ = false;
    std::optional<Error> failure;
    if (is_replay() && state == link::State::down) {
      failure = Error{ErrorCode::changed, std::string(detail)};
    } else if (state != link::State::finished) {
      return;
    }
    for (const Subscriber& subscriber : subscribers_) subscriber.inbox->finish(failure);
  }

  node::LinkConfig config_;
  std::vector<Subscriber> subscribers_;
  bool is_first_attempt_ = true;
  bool is_in_burst_ = false;
  WallTime burst_time_;
  node::Hub hub_;
  wire::Address address_;
  /// It is attached at the first `send`, so that a link which only listens has no address.
  std::optional<node::Component> component_;
  node::LinkId link_ = 0;
  node::Subscription waking_;
  node::Subscription observation_;
  node::Subscription hold_;
};

class RawLink final : public HubThread {
 public:
  RawLink(const std::filesystem::path& spelling, std::uint8_t system, std::uint8_t component,
          Inbox& inbox)
      : HubThread([&](node::EventLoop& loop, Notices& notices) {
          return std::make_unique<RawLinkContent>(loop, notices, spelling.string(),
                                                  wire::Address{system, component},
                                                  inbox.shared_from_this());
        }) {}

  std::optional<bool> send(const Message& message) {
    const service::Packet packet = message.packet();
    const WithoutGil without_gil;
    std::optional<bool> is_taken;
    call([&](Content& content) { is_taken = static_cast<RawLinkContent&>(content).send(packet); });
    return is_taken;
  }

  void subscribe(Inbox& inbox, const std::vector<wire::MessageId>& ids) {
    call([&](Content& content) {
      static_cast<RawLinkContent&>(content).subscribe(inbox.shared_from_this(), ids);
    });
  }
};

}  // namespace

void bind_raw_link(nanobind::module_& module) {
  namespace nb = nanobind;
  const nb::call_guard<WithoutGil> without_gil;
  nb::class_<RawLink, HubThread>(module, "RawLink")
      .def(nb::init<const std::filesystem::path&, std::uint8_t, std::uint8_t, Inbox&>(),
           nb::arg("spelling"), nb::arg("sysid"), nb::arg("compid"), nb::arg("inbox"), without_gil)
      .def("send", &RawLink::send, nb::arg("message"))
      .def("subscribe", &RawLink::subscribe, nb::arg("inbox"), nb::arg("ids"), without_gil);
}

}  // namespace mavloom::python
