#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/node/ground/corrections.hpp"

namespace mavloom::app {
namespace {

class RtcmCommand final : public ServiceCommand {
  // Corrections have no target: every vehicle on the link takes them.
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.text("SOURCE", "FILE", path_, "A pipe, device or file of RTCM 3 (standard input)");
  }

  Outcome prepare() override {
    if (path_ == "-") return done();
    auto opened = os::InputStream::open(path_);
    if (!opened)
      return failed(
          fmt::format("cannot read {}: {}", path_, base::system_error_text(opened.error())));
    source_ = std::move(*opened);
    return done();
  }

  Outcome run_in(Session& session) override {
    const auto sent =
        node::send_corrections(session.ground(), source_, path_ == "-" ? "standard input" : path_);
    if (!sent) return failed(sent.error());
    if (sent->skipped_bytes > 0)
      warn(fmt::format("{} bytes were not RTCM 3, and are left out", sent->skipped_bytes));
    say(fmt::format("{} messages sent; corrections have no acknowledgement", sent->messages));
    return done();
  }

  std::string path_ = "-";
  os::InputStream source_ = os::InputStream::standard_input();
};

}  // namespace

std::unique_ptr<Command> make_rtcm() { return std::make_unique<RtcmCommand>(); }

}  // namespace mavloom::app
