#include "app/web/live_site.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "app/web/pages.hpp"
#include "mavloom/node/watch.hpp"

namespace mavloom::app {
namespace {

constexpr Duration live_period = std::chrono::milliseconds(250);
/// However many clients ask, the hub is read no more often than this.
constexpr Duration min_reading_interval = std::chrono::milliseconds(100);

enum class Needs { statistics, snapshot };
using Render = web::Response (*)(const HubReading&, const web::Request&);

struct Question {
  Needs needs;
  Render render;
  web::Request request;
  web::Reply reply;
};

}  // namespace

class LiveSite::Parts : public std::enable_shared_from_this<Parts> {
 public:
  Parts(node::Hub& hub, node::Watch* watch)
      : hub_(hub), loop_(hub.loop()), watch_(watch != nullptr ? *watch : own_watch_.emplace(hub)) {}

  Result<> start(const Serve& serve) {
    return serve({{"/", {web::page_handler("live")}},
                  {"/api/live", {ask(Needs::snapshot, live_response), live_period}},
                  {"/api/snapshot", {ask(Needs::snapshot, snapshot_response)}},
                  {"/api/statistics", {ask(Needs::statistics, statistics_response)}},
                  {"/metrics", {ask(Needs::statistics, metrics_response)}}})
        .map([this](std::unique_ptr<web::Server> server) { server_ = std::move(server); });
  }

  void stop() { server_.reset(); }
  std::string url() const { return server_->url(); }
  void announce(Announcement announcement) { announcement_ = std::move(announcement); }

 private:
  // The handler is all of this class that runs on the server's thread.
  web::Handler ask(Needs needs, Render render) {
    return [&loop = loop_, parts = weak_from_this(), needs, render](const web::Request& request,
                                                                    web::Reply reply) {
      loop.post([parts, question = Question{needs, render, request, std::move(reply)}] {
        if (const auto self = parts.lock()) self->enqueue(question);
      });
    };
  }

  void enqueue(const Question& question) {
    questions_.push_back(question);
    if (questions_.size() > 1) return;
    const Duration delay = std::max(next_reading_ - loop_.now(), Duration::zero());
    timer_ = loop_.after(delay, [this] { answer_all(); });
  }

  void answer_all() {
    next_reading_ = loop_.now() + min_reading_interval;
    HubReading reading = read();
    server_->post([reading = std::move(reading), questions = std::exchange(questions_, {})] {
      for (const Question& each : questions) each.reply(each.render(reading, each.request));
    });
  }

  HubReading read() {
    HubReading reading{hub_.dialect(), hub_.statistics(), announcement_};
    for (const Question& question : questions_) {
      if (question.needs != Needs::snapshot) continue;
      const std::optional<node::LinkId> link = reading.link_for(question.request);
      if (!link || reading.snapshots.contains(*link)) continue;
      if (auto taken = watch_.snapshot(*link)) reading.snapshots.emplace(*link, std::move(*taken));
    }
    return reading;
  }

  node::Hub& hub_;
  node::EventLoop& loop_;
  std::optional<node::Watch> own_watch_;
  node::Watch& watch_;
  std::optional<Announcement> announcement_;
  std::vector<Question> questions_;
  Instant next_reading_;
  node::Subscription timer_;
  std::unique_ptr<web::Server> server_;
};

Result<std::unique_ptr<LiveSite>> LiveSite::start(node::Hub& hub, node::Watch* watch,
                                                  const Serve& serve) {
  auto parts = std::make_shared<Parts>(hub, watch);
  if (auto started = parts->start(serve); !started) return fail(started.error());
  return std::unique_ptr<LiveSite>(new LiveSite(std::move(parts)));
}

LiveSite::LiveSite(std::shared_ptr<Parts> parts) : parts_(std::move(parts)) {}

LiveSite::~LiveSite() { parts_->stop(); }

std::string LiveSite::url() const { return parts_->url(); }

void LiveSite::announce(Announcement announcement) { parts_->announce(std::move(announcement)); }

}  // namespace mavloom::app
