#include "app/web/live_site.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/json_writer.hpp"
#include "mavloom/node/hub.hpp"
#include "node/statistics_text.hpp"

namespace mavloom::app {
namespace {

/// However many clients ask, the hub is read no more often than this.
constexpr Duration min_reading_interval = std::chrono::milliseconds(100);

struct HubReading {
  dialect::Dialect dialect;
  node::HubStatistics statistics;
};

web::Response statistics_response(const HubReading& reading) {
  std::string text;
  base::JsonWriter json(text);
  node::write_json(json, reading.statistics, reading.dialect);
  return web::json_response(std::move(text));
}

web::Response metrics_response(const HubReading& reading) {
  return {web::Status::ok, "text/plain; version=0.0.4; charset=utf-8",
          node::to_metrics(reading.statistics)};
}

}  // namespace

class LiveSite::Parts : public std::enable_shared_from_this<Parts> {
 public:
  explicit Parts(node::Hub& hub) : hub_(hub), loop_(hub.loop()) {}

  Result<> start(const Serve& serve) {
    return serve({{"/api/statistics", {from_reading(statistics_response)}},
                  {"/metrics", {from_reading(metrics_response)}}})
        .map([this](std::unique_ptr<web::Server> server) { server_ = std::move(server); });
  }

  void stop() { server_.reset(); }

 private:
  using Waiter = std::function<void(const HubReading&)>;

  web::Handler from_reading(web::Response (*render)(const HubReading&)) {
    return [this, render](const web::Request&, web::Reply reply) {
      await_reading([render, reply = std::move(reply)](const HubReading& reading) {
        reply(render(reading));
      });
    };
  }

  // On the server's thread. All who wait share one reading.
  void await_reading(Waiter waiter) {
    waiters_.push_back(std::move(waiter));
    if (waiters_.size() > 1) return;
    loop_.post([parts = weak_from_this()] {
      if (const auto self = parts.lock()) self->schedule_reading();
    });
  }

  // On the hub's thread.
  void schedule_reading() {
    const Duration delay = std::max(next_reading_ - loop_.now(), Duration::zero());
    timer_ = loop_.after(delay, [this] {
      next_reading_ = loop_.now() + min_reading_interval;
      server_->post([this, reading = HubReading{hub_.dialect(), hub_.statistics()}] {
        for (const Waiter& waiter : std::exchange(waiters_, {})) waiter(reading);
      });
    });
  }

  node::Hub& hub_;
  node::EventLoop& loop_;
  node::Subscription timer_;
  Instant next_reading_;
  std::vector<Waiter> waiters_;  // The server's thread alone uses it.
  std::unique_ptr<web::Server> server_;
};

Result<std::unique_ptr<LiveSite>> LiveSite::start(node::Hub& hub, const Serve& serve) {
  auto parts = std::make_shared<Parts>(hub);
  if (auto started = parts->start(serve); !started) return fail(started.error());
  return std::unique_ptr<LiveSite>(new LiveSite(std::move(parts)));
}

LiveSite::LiveSite(std::shared_ptr<Parts> parts) : parts_(std::move(parts)) {}

LiveSite::~LiveSite() { parts_->stop(); }

}  // namespace mavloom::app
