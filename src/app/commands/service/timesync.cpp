#include <fmt/core.h>

#include "app/commands/service/session.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/service/time/client.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

class TimesyncCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.integer("--samples", "N", samples_, 1, 1000,
                      "Answers to wait for, five a second (10)");
    arguments.flag("--json", is_json_, "Print JSON");
  }

  Outcome run_in(Session& session) override {
    const service::TimeClient client(session.host(), session.peer());
    const auto measured = session.await<service::ClockEstimate>(
        [&](const auto& then) { return client.measure(samples_, then); });
    if (!measured) return outcome_of(measured);
    const service::ClockEstimate& clock = measured.value;
    const Duration theirs = clock.their_time(session.loop().now());
    const Duration from_unix = theirs - session.loop().wall_time().time_since_epoch();
    if (!is_json_) {
      return print_result(fmt::format(
          "vehicle's clock  {:.6f} s\noffset           {:.6f} s from Unix time, within {:.3f} ms\n"
          "round trip       {:.3f} ms\n",
          to_seconds(theirs), to_seconds(from_unix), to_seconds(clock.round_trip) * 500,
          to_seconds(clock.round_trip) * 1000));
    }
    std::string text;
    base::JsonWriter json(text);
    json.begin_object().member("source", wire::to_text(session.peer().address));
    json.member("clock_ns", theirs.count()).member("unix_offset_ns", from_unix.count());
    json.member("monotonic_offset_ns", clock.offset.count());
    json.member("round_trip_ns", clock.round_trip.count())
        .member("samples", clock.samples)
        .end_object();
    return print_result(text + '\n');
  }

  std::size_t samples_ = 10;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_timesync() { return std::make_unique<TimesyncCommand>(); }

}  // namespace mavloom::app
