#include "mavloom/web/live_site.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "mavloom/node/watch.hpp"
#include "web/hub_reading.hpp"
#include "web/page_route.hpp"

// The build generates its definition: see mavloom_embed_page in cmake/page.cmake.
namespace mavloom::embedded {
std::string_view live_page();
}

namespace mavloom::web {
namespace {

constexpr Duration live_period = std::chrono::milliseconds(250);
/// However many clients ask, the hub is read no more often than this.
constexpr Duration min_reading_interval = std::chrono::milliseconds(100);

enum class Needs { statistics, vehicles, snapshot, everything };
using Render = Response (*)(const HubReading&, const Request&);

struct WaitingRequest {
  Needs needs;
  Render render;
  Request request;
  Reply reply;
};

}  // namespace

// A request crosses threads twice. The server's thread posts it to the hub's thread, where it waits
// for the next reading. That reading goes back to the server's thread with all the requests that
// waited for it, and is turned into text there.
class LiveSite::Responder : public std::enable_shared_from_this<Responder> {
 public:
  Responder(node::Hub& hub, node::Watch* watch)
      : hub_(hub),
        loop_(hub.loop()),
        watch_(watch != nullptr
                   ? *watch
                   : own_watch_.emplace(
                         hub, node::WatchOptions{.max_rows = monitor::max_rows_of_a_fleet})),
        vehicles_(hub) {}

  Result<> start(ServerConfig config) {
    return Server::start(
               std::move(config),
               {{"/", page_route(embedded::live_page())},
                {"/api/live", {handler_for(Needs::everything, live_response), live_period}},
                {"/api/snapshot", {handler_for(Needs::snapshot, snapshot_response)}},
                {"/api/statistics", {handler_for(Needs::statistics, statistics_response)}},
                {"/api/vehicles", {handler_for(Needs::vehicles, vehicles_response)}},
                {"/metrics", {handler_for(Needs::statistics, metrics_response)}}})
        .map([this](std::unique_ptr<Server> server) { server_ = std::move(server); });
  }

  void stop() { server_.reset(); }
  const Server& server() const { return *server_; }
  void announce(Announcement announcement) { announcement_ = std::move(announcement); }

 private:
  // The returned handler runs on the server's thread, so it touches no member.
  Handler handler_for(Needs needs, Render render) {
    return [&loop = loop_, responder = weak_from_this(), needs, render](const Request& request,
                                                                        Reply reply) {
      loop.post([responder, waiting = WaitingRequest{needs, render, request, std::move(reply)}] {
        if (const auto self = responder.lock()) self->enqueue(waiting);
      });
    };
  }

  void enqueue(const WaitingRequest& waiting) {
    waiting_.push_back(waiting);
    if (waiting_.size() > 1) return;
    const Duration delay = std::max(next_reading_ - loop_.now(), Duration::zero());
    timer_ = loop_.after(delay, [this] { answer_all(); });
  }

  void answer_all() {
    next_reading_ = loop_.now() + min_reading_interval;
    HubReading reading = read();
    server_->post([reading = std::move(reading), answered = std::exchange(waiting_, {})] {
      for (const WaitingRequest& each : answered) each.reply(each.render(reading, each.request));
    });
  }

  HubReading read() {
    HubReading reading{hub_.dialect(), hub_.statistics(), announcement_};
    for (const WaitingRequest& waiting : waiting_) {
      const auto needs = [&](Needs part) {
        return waiting.needs == part || waiting.needs == Needs::everything;
      };
      if (needs(Needs::vehicles) && reading.vehicles.empty())
        reading.vehicles = vehicles_.vehicles();
      if (!needs(Needs::snapshot)) continue;
      const std::optional<node::LinkId> link = reading.link_for(waiting.request);
      if (!link || reading.snapshots.contains(*link)) continue;
      if (auto taken = watch_.snapshot(*link)) reading.snapshots.emplace(*link, std::move(*taken));
    }
    return reading;
  }

  node::Hub& hub_;
  node::EventLoop& loop_;
  std::optional<node::Watch> own_watch_;
  node::Watch& watch_;
  node::VehicleWatch vehicles_;
  std::optional<Announcement> announcement_;
  std::vector<WaitingRequest> waiting_;
  Instant next_reading_;
  node::Subscription timer_;
  std::unique_ptr<Server> server_;
};

Result<std::unique_ptr<LiveSite>> LiveSite::start(node::Hub& hub, ServerConfig config,
                                                  node::Watch* watch) {
  auto responder = std::make_shared<Responder>(hub, watch);
  if (auto started = responder->start(std::move(config)); !started) return fail(started.error());
  return std::unique_ptr<LiveSite>(new LiveSite(std::move(responder)));
}

LiveSite::LiveSite(std::shared_ptr<Responder> responder) : responder_(std::move(responder)) {}

LiveSite::~LiveSite() { responder_->stop(); }

const Server& LiveSite::server() const { return responder_->server(); }

void LiveSite::announce(Announcement announcement) {
  responder_->announce(std::move(announcement));
}

}  // namespace mavloom::web
