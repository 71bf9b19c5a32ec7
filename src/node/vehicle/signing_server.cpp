#include "mavloom/node/signing_server.hpp"

#include "mavloom/messages/setup_signing.hpp"
#include "node/hub/link_set.hpp"
#include "node/internals.hpp"

namespace mavloom::node {

class SigningServer::Parts final : Observer {
 public:
  Parts(Hub& hub, SigningServerOptions options)
      : hub_(hub), options_(std::move(options)), observing_(hub.observe(*this)) {
    Internals::core(hub_).take_signing_setup = [this](wire::Frame frame) { return take(frame); };
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() override { Internals::core(hub_).take_signing_setup = nullptr; }

 private:
  void on_link_added(LinkId link, const LinkConfig& /*config*/) override {
    if (key_) give_key_to(link);
  }

  bool take(wire::Frame frame) {
    const auto setup = frame.as<msg::SetupSigning>();
    if (!setup || frame.target() != options_.address) return false;
    if (!options_.accepts || !options_.accepts(setup->secret_key)) return true;
    key_.reset();
    if (setup->secret_key != wire::Key{}) {
      key_ = std::make_shared<signing::KeyFile>(signing::KeyFile::in_memory(
          setup->secret_key, setup->initial_timestamp + options_.timestamp_lead));
    }
    for (const auto& [link, entry] : Internals::links(hub_).entries()) give_key_to(link);
    return true;
  }

  void give_key_to(LinkId link) {
    LinkSet& links = Internals::links(hub_);
    links.use_key(link, {}, key_);
    links.context(link)->passes_unchecked = [link,
                                             is_exempt = options_.is_exempt](wire::Frame frame) {
      return is_exempt && is_exempt(link, frame);
    };
  }

  Hub& hub_;
  SigningServerOptions options_;
  std::shared_ptr<signing::KeyFile> key_;
  Subscription observing_;
};

SigningServer::SigningServer(Hub& hub, SigningServerOptions options)
    : parts_(std::make_unique<Parts>(hub, std::move(options))) {}
SigningServer::~SigningServer() = default;

}  // namespace mavloom::node
