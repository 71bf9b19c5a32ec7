// SETUP_SIGNING has no answer. The vehicle's next frames show whether it took the key, and TIMESYNC
// requests, which both autopilots echo, show what it then obeys.

#include "mavloom/node/ground/signing_setup.hpp"

#include <array>

#include "mavloom/messages/setup_signing.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/signing/key.hpp"
#include "node/ground/job.hpp"
#include "node/ground/setup/setup_job.hpp"
#include "node/hub/link_set.hpp"
#include "node/hub/service_host.hpp"
#include "service/messaging.hpp"

namespace mavloom::node {
namespace {

class SigningJob final : public SetupJob {
 public:
  /// A key of zeros removes signing.
  SigningJob(Ground& ground, const service::RemoteComponent& vehicle, const wire::Key& key)
      : SetupJob(ground, vehicle, service::ids_of<msg::Timesync>()), key_(key) {}

  service::Outcome<SigningProof> run(const std::string& key_file) {
    if (auto disarmed = check_disarmed("its signing is not changed"); !disarmed) return {disarmed};
    const auto& outputs = Internals::core(ground().hub()).outputs();
    const auto output = outputs.find(peer_of(vehicle().peer.channel));
    if (output == outputs.end() || vehicle().version == wire::Version::v1) {
      return {service::failed(
          service::FailureKind::unsupported,
          "signing needs MAVLink 2 over a link, and " + vehicle_name() + " is not heard that way")};
    }
    link_ = output->second->link().id;
    SigningConfig config{.key_file = key_file};
    if (const SigningConfig& old = output->second->link().config.signing; old.key_file == key_file)
      config.state_file = old.state_file;
    const auto link_key = links_.key_for(config);
    if (!link_key)
      return {service::failed(service::FailureKind::storage, link_key.error().message)};

    // The link's old key would drop the very frames that show the change.
    Subscription exceptions = make_exceptions();
    if (auto taken = send_key(); !taken) return {taken};
    links_.use_key(link_, config, *link_key);
    return removes() ? prove_removed() : prove_set_up();
  }

 private:
  static constexpr Duration key_period = std::chrono::milliseconds(1500);
  static constexpr Duration probe_period = std::chrono::milliseconds(40);
  // As many unsigned probes are sent as signed ones. Whatever the loss, the chance that this many
  // signed ones are answered and no unsigned one, by a vehicle that takes both, is below 1 in 10^6.
  static constexpr int echoes_that_show_refusal = 20;

  bool removes() const { return key_ == wire::Key{}; }

  void take(wire::Frame frame) override {
    // A signature that is good but not new still shows the key.
    const bool is_as_wanted =
        removes() ? !frame.is_signed()
                  : frame.is_signed() && verifier_.verify(frame, 0) != wire::Verdict::bad_signature;
    const auto echo = frame.as<msg::Timesync>();
    if (!echo) {
      shows_key_ = is_as_wanted;
    } else if (is_as_wanted && echo->tc1 != 0) {
      signed_echoes_ += echo->ts1 == signed_mark_ ? 1 : 0;
      has_unsigned_echo_ |= echo->ts1 == unsigned_mark_;
    }
  }

  Subscription make_exceptions() {
    LinkContext& link = *links_.context(link_);
    link.passes_unchecked = [address = vehicle().peer.address](wire::Frame frame) {
      return frame.source() == address;
    };
    link.leaves_unsigned = [this](wire::Frame frame) {
      const auto probe = frame.as<msg::Timesync>();
      const bool is_unsigned_probe = probe && probe->ts1 == unsigned_mark_;
      unsigned_probes_ += is_unsigned_probe ? 1 : 0;
      return is_unsigned_probe;
    };
    return Subscription([this] {
      if (LinkContext* open = links_.context(link_))
        open->passes_unchecked = open->leaves_unsigned = nullptr;
    });
  }

  service::Completion send_key() {
    bool has_sent = false;
    const auto send_setup = [&] {
      const wire::Timestamp timestamp =
          removes() ? 0 : wire::timestamp_from_unix(host().wall_time().time_since_epoch().count());
      send(service::addressed(msg::SetupSigning{.secret_key = key_, .initial_timestamp = timestamp},
                              vehicle().peer));
      has_sent = true;
    };
    if (repeat(key_period, host().patience(), send_setup, [this] { return shows_key_; }))
      return service::confirmed();
    return silence(
        has_sent ? service::Status::unconfirmed : service::Status::failed,
        std::string(removes() ? "still signs its frames" : "does not sign with the key") +
            " (a router on the way would drop SETUP_SIGNING, and older PX4 ignores it)" +
            what_it_said());
  }

  void probe(std::int64_t mark) {
    send(service::addressed(msg::Timesync{0, mark}, vehicle().peer));
  }

  service::Outcome<SigningProof> prove_set_up() {
    const auto is_proven = [this] {
      if (has_unsigned_echo_) return signed_echoes_ > 0;
      return signed_echoes_ >= echoes_that_show_refusal && unsigned_probes_ >= signed_echoes_;
    };
    // The two kinds take turns, and the wait goes on for as long as echoes come.
    const auto probe_next = [this, turn = 0]() mutable {
      probe(turn++ % 2 == 0 ? unsigned_mark_ : signed_mark_);
    };
    for (int earlier = -1; signed_echoes_ > earlier && earlier < echoes_that_show_refusal;) {
      earlier = signed_echoes_;
      repeat(probe_period, host().patience(), probe_next, is_proven);
    }
    const SigningProof proof{.signs = true, .accepts_unsigned = has_unsigned_echo_};
    if (!is_proven()) {
      return {silence(service::Status::unconfirmed,
                      "signs with the key, but answered too few signed requests to prove it"),
              proof};
    }
    if (!has_unsigned_echo_) return {service::confirmed(), proof};
    std::string remark = vehicle_name() + " still obeys unsigned frames on this port";
    if (family() == autopilot::Family::ardupilot)
      remark +=
          ", as ArduPilot does on its first one, which is usually USB. The others were not tried";
    return {service::confirmed(remark), proof};
  }

  service::Outcome<SigningProof> prove_removed() {
    if (!repeat(
            probe_period, host().patience(), [this] { probe(unsigned_mark_); },
            [this] { return has_unsigned_echo_; })) {
      return {silence(service::Status::unconfirmed,
                      "does not sign its frames, but answers no unsigned request")};
    }
    return {service::confirmed(), {.signs = false, .accepts_unsigned = true}};
  }

  const wire::Key key_;
  std::array<wire::SignedStream, 1> streams_{};
  wire::SigningState verifier_{key_, signing::sha256, streams_};
  LinkSet& links_ = Internals::links(ground().hub());
  LinkId link_ = 0;
  const std::int64_t signed_mark_ =
      static_cast<std::uint32_t>(Internals::driver(ground().hub().loop()).random());
  const std::int64_t unsigned_mark_ = signed_mark_ + 1;
  bool shows_key_ = false;
  bool has_unsigned_echo_ = false;
  int signed_echoes_ = 0;
  int unsigned_probes_ = 0;
};

}  // namespace

service::Outcome<SigningProof> set_up_signing(Ground& ground,
                                              const service::RemoteComponent& vehicle,
                                              const std::string& key_file) {
  if (ground.hub().loop().is_running()) return {loop_is_running()};
  const Result<wire::Key> key = signing::read_key(key_file);
  if (!key) return {service::failed(service::FailureKind::storage, key.error().message)};
  return SigningJob(ground, vehicle, *key).run(key_file);
}

service::Outcome<SigningProof> remove_signing(Ground& ground,
                                              const service::RemoteComponent& vehicle) {
  if (ground.hub().loop().is_running()) return {loop_is_running()};
  return SigningJob(ground, vehicle, {}).run({});
}

}  // namespace mavloom::node
