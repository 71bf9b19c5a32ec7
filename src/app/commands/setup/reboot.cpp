#include "mavloom/node/ground/reboot.hpp"

#include <fmt/core.h>

#include "app/commands/service/session.hpp"

namespace mavloom::app {
namespace {

class RebootCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    declare_json(arguments);
    arguments.footer(
        "The vehicle must be disarmed. It succeeds when the boot clock has restarted, and waits\n"
        "three times --timeout (60 s) for that.");
  }

  Outcome run_in(Session& session) override {
    const auto result = node::reboot(session.ground(), session.vehicle());
    const node::Rebooted& times = result.value;
    const auto seconds = [&](Duration time) {
      return result ? std::optional(to_seconds(time)) : std::nullopt;
    };
    return conclude(
        result,
        fmt::format("rebooted in {:.1f} s: its boot clock went from {:.1f} s to {:.1f} s\n",
                    to_seconds(times.took), to_seconds(times.clock_before),
                    to_seconds(times.clock_after)),
        [&](base::JsonWriter& json) {
          json.member("took_s", seconds(times.took))
              .member("clock_before_s", seconds(times.clock_before))
              .member("clock_after_s", seconds(times.clock_after));
        });
  }
};

}  // namespace

std::unique_ptr<Command> make_reboot() { return std::make_unique<RebootCommand>(); }

}  // namespace mavloom::app
