#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/node/ground/signing_setup.hpp"
#include "mavloom/os/output_file.hpp"
#include "mavloom/signing/key.hpp"

namespace mavloom::app {
namespace {

class SigningCommand : public ServiceCommand {
 protected:
  Intent intent() const override { return Intent::change; }

  // The vehicle must be found whether or not it signs yet.
  void adapt_link(node::LinkConfig& link) override { link.signing.require = false; }

  Outcome show(const service::Outcome<node::SigningProof>& result, std::string_view text) const {
    const auto if_proven = [&](bool fact) { return result ? std::optional(fact) : std::nullopt; };
    return conclude(result, text, [&](base::JsonWriter& json) {
      json.member("signs", if_proven(result.value.signs))
          .member("accepts_unsigned", if_proven(result.value.accepts_unsigned));
    });
  }
};

class SigningSetupCommand final : public SigningCommand {
  void declare_own(Arguments& arguments) override {
    arguments.text("FILE", "", file_,
                   "The key's file (the link's). If it is missing, a random key is stored in it");
    arguments.flag("--overwrite", overwrites_,
                   "Make a new key though FILE has one, which is kept as FILE.old");
    declare_json(arguments);
    arguments.footer(
        "The key travels in clear, so use a wire, with no router on the way. Afterwards add\n"
        "?key=FILE to the link. To change a vehicle's key, give the link its old one.");
  }

  void adapt_link(node::LinkConfig& link) override {
    SigningCommand::adapt_link(link);
    if (file_.empty()) file_ = link.signing.key_file;
    if (link.signing.key_file == file_ && !os::has_content(file_)) link.signing = {};
    // The vehicle may sign with the key that is to be replaced, and then obeys no other.
    if (overwrites_ && link.signing.key_file.empty() && signing::read_key(file_))
      link.signing.key_file = file_;
  }

  bool makes_key() const { return overwrites_ || !os::has_content(file_); }

  Outcome prepare() override {
    if (file_.empty()) return wrong_usage("name the key's file, or give the link ?key=FILE");
    return makes_key() ? done() : done_unless(signing::read_key(file_).map([](const auto&) {}));
  }

  service::Completion make_key(const service::RemoteComponent& vehicle) {
    if (!makes_key()) return service::confirmed();
    // An armed vehicle takes no key, so the file must go on holding the one that it has.
    if (service::is_armed(vehicle.heartbeat)) {
      return service::failed(service::FailureKind::refused,
                             "the vehicle is armed, and so its signing is not changed");
    }
    const Result<std::string> kept = signing::create_key_file(file_, overwrites_);
    if (!kept) return service::failed(service::FailureKind::storage, kept.error().message);
    old_file_ = *kept;
    say("a new key is stored in " + file_ + (kept->empty() ? "" : ", and the old one in " + *kept));
    return service::confirmed();
  }

  Outcome run_in(Session& session) override {
    if (const service::Completion made = make_key(session.vehicle()); !made)
      return show({made}, {});
    const auto result = node::set_up_signing(session.ground(), session.vehicle(), file_);
    Outcome outcome =
        show(result, fmt::format("signing is on: its frames verify under the key, and it {} "
                                 "unsigned requests\nAdd ?key={} to the link from now on\n",
                                 result.value.accepts_unsigned ? "still answers" : "ignores",
                                 base::printable(file_)));
    if (result.status == service::Status::unconfirmed)
      outcome.message += ". Keep " + file_ + ", as the vehicle may have taken its key";
    if (!result && !old_file_.empty())
      outcome.message += ". Keep " + old_file_ + ", as the vehicle may still have that key";
    return outcome;
  }

  std::string file_;
  std::string old_file_;
  bool overwrites_ = false;
};

class SigningRemoveCommand final : public SigningCommand {
  void declare_own(Arguments& arguments) override {
    declare_json(arguments);
    arguments.footer(
        "Give the link the vehicle's key, as LINK?key=FILE. ArduPilot's first port, which is\n"
        "usually USB, needs none. The key's file is left as it is.");
  }

  Outcome run_in(Session& session) override {
    return show(node::remove_signing(session.ground(), session.vehicle()),
                "signing is off: its frames are unsigned, and it answers unsigned requests\n");
  }
};

}  // namespace

std::unique_ptr<Command> make_signing_setup() { return std::make_unique<SigningSetupCommand>(); }
std::unique_ptr<Command> make_signing_remove() { return std::make_unique<SigningRemoveCommand>(); }

}  // namespace mavloom::app
