#include "mavloom/node/ground/shell.hpp"

#include "mavloom/service/shell/shell.hpp"
#include "mavloom/wire/address_text.hpp"
#include "node/ground/job.hpp"

namespace mavloom::node {
namespace {

class ShellJob {
 public:
  ShellJob(Ground& ground, const service::Peer& vehicle, const ShellOptions& options)
      : job_(ground),
        vehicle_(vehicle.address),
        options_(options),
        shell_(ground.host(), vehicle, [this](std::string_view bytes) { take_output(bytes); }) {}

  Result<> run() {
    for (const std::string& line : options_.lines) {
      if (!shell_.write(line + '\n'))
        return fail(ErrorCode::limit_exceeded, "the lines are too long");
    }
    if (options_.is_interactive) shell_.write("\n");  // This makes the shell show a prompt.
    const Subscription polling = loop_.every(polling_period, [this] { poll(); });
    const bool has_ended = job_.run();
    if (!result_) return result_;
    if (!has_answered_) return fail(ErrorCode::cancelled, "cancelled before the shell answered");
    if (!has_ended && !options_.is_interactive)
      return fail(ErrorCode::cancelled, "cancelled before the shell's output had ended");
    return {};
  }

 private:
  static constexpr Duration polling_period = std::chrono::milliseconds(20);

  void take_output(std::string_view bytes) {
    has_answered_ = true;
    last_activity_ = loop_.now();
    if (options_.on_output) result_ = options_.on_output(bytes);
    if (!result_) job_.finish();
  }

  void poll() {
    if (is_reading_ && !shell_.has_unsent()) {
      std::string input;
      is_reading_ = options_.read_input(input);
      if (!input.empty()) shell_.write(input);
    }
    if (is_reading_ || shell_.has_unsent()) last_activity_ = loop_.now();
    const bool is_quiet = loop_.now() - last_activity_ >= options_.quiet_time;
    if ((options_.is_interactive && !is_reading_) || (has_answered_ && is_quiet)) job_.finish();
    if (has_answered_ || loop_.now() < answer_by_) return;
    const service::Completion silence = service::failed(
        service::FailureKind::no_answer,
        wire::to_text(vehicle_) +
            " gives no output: the line may be lost or its shell off, and ArduPilot has none");
    result_ = fail(ErrorCode::timed_out, job_.ground().explain_silence(silence, vehicle_).message);
    job_.finish();
  }

  GroundJob job_;
  EventLoop& loop_ = job_.loop();
  wire::Address vehicle_;
  const ShellOptions& options_;
  service::ShellClient shell_;
  Instant last_activity_ = loop_.now();
  Instant answer_by_ = loop_.now() + job_.host().patience();
  bool is_reading_ = static_cast<bool>(options_.read_input);
  bool has_answered_ = false;
  Result<> result_;
};

}  // namespace

Result<> run_shell(Ground& ground, const service::Peer& vehicle, const ShellOptions& options) {
  if (ground.hub().loop().is_running()) return fail(ErrorCode::busy, loop_is_running().message);
  return ShellJob(ground, vehicle, options).run();
}

}  // namespace mavloom::node
