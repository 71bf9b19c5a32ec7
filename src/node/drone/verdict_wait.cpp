#include "node/drone/verdict_wait.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "mavloom/service/task.hpp"

namespace mavloom::node {
namespace {

class VerdictWaitTask final : public service::Task<> {
 public:
  using Verdict = std::function<std::optional<service::Completion>(bool)>;

  VerdictWaitTask(service::Host& host, Duration timeout, Verdict verdict,
                  service::Callbacks<> callbacks)
      : Task(host, {}, {}, std::move(callbacks)),
        end_(later(now(), timeout)),
        verdict_(std::move(verdict)) {}

 private:
  static constexpr Duration period = std::chrono::milliseconds(50);

  bool only_listens() const override { return true; }
  void on_start() override { on_deadline(); }
  Instant deadline() const override { return next_; }

  void on_deadline() override {
    next_ = std::min(now() + period, end_);
    if (const auto verdict = verdict_(now() >= end_)) finish(*verdict);
  }

  Instant end_;
  Instant next_ = never;
  Verdict verdict_;
};

}  // namespace

service::Operation wait_for_verdict(
    service::Host& host, Duration timeout,
    std::function<std::optional<service::Completion>(bool is_over)> verdict,
    service::Callbacks<> callbacks) {
  return host.start(
      std::make_unique<VerdictWaitTask>(host, timeout, std::move(verdict), std::move(callbacks)));
}

}  // namespace mavloom::node
