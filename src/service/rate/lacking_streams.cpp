#include "mavloom/service/rate/lacking_streams.hpp"

#include <algorithm>

#include "mavloom/service/command/client.hpp"
#include "mavloom/service/rate/client.hpp"
#include "mavloom/service/task.hpp"

namespace mavloom::service {
namespace {

// These tasks have lanes, so that the requests for many streams do not queue up before a command's.
class RaiseRateTask final : public Task<> {
 public:
  RaiseRateTask(Host& host, const Peer& peer, const StreamNeed& need, Callbacks<> callbacks)
      : Task(host, peer, {}, std::move(callbacks), "lacking streams"), need_(need) {}

 private:
  void on_start() override {
    adopt(RateClient(host(), peer()).get(need_.id, {[this](const Outcome<double>& hz) {
                                           raise(hz);
                                         }}));
  }

  // A rate that could not be read may be a high one on a crowded link, so it is left alone. Only a
  // component that cannot tell its rates at all is asked regardless.
  void raise(const Outcome<double>& hz) {
    const bool cannot_tell = hz.status == Status::failed && hz.cause != FailureKind::no_answer &&
                             hz.cause != FailureKind::busy;
    if (!(hz ? hz.value < need_.hz : cannot_tell)) return finish(hz);
    adopt(RateClient(host(), peer()).set(need_.id, need_.hz, {[this](const Completion& set) {
                                           finish(set);
                                         }}));
  }

  StreamNeed need_;
};

// One message comes sooner than a rate can be read and set.
class FirstSampleTask final : public Task<> {
 public:
  FirstSampleTask(Host& host, const Peer& peer, wire::MessageId id)
      : Task(host, peer, {}, {}, "lacking samples"), id_(id) {}

 private:
  static constexpr int tries = 2;

  void on_start() override {
    adopt(CommandClient(host(), peer())
              .request_message(id_, {[this](const Completion& came) { finish(came); }},
                               {.max_tries = tries}));
  }

  wire::MessageId id_;
};

}  // namespace

class StreamKeeper::Stream final : public Service {
 public:
  Stream(Host& host, const Peer& peer, const StreamNeed& wanted)
      : Service(host, {wanted.id}), need(wanted), peer_(peer), next_try_(now() + time_to_listen) {
    reschedule();
  }
  ~Stream() override {
    request_.abandon();
    sample_.abandon();
  }

  void insist_on(double hz) {
    need.hz = std::max(need.hz, hz);
    is_check_due_ = true;
    pause_ = first_pause;
    reschedule();
  }

  bool has_been_tried() const { return last_heard_ || (has_asked_ && !sample_.is_running()); }

  StreamNeed need;

 private:
  // A lost frame or two is no reason to ask.
  static constexpr double intervals_until_lacking = 2.5;
  static constexpr Duration first_pause = std::chrono::seconds(4);
  static constexpr Duration longest_pause = std::chrono::seconds(30);

  Duration longest_gap() const { return from_seconds(intervals_until_lacking / need.hz); }

  void on_frame(wire::Frame /*frame*/, const Peer& from) override {
    if (from.address == peer_.address) last_heard_ = now();
  }

  Instant deadline() const override {
    if (request_.is_running()) return never;
    if (is_check_due_) return now();
    return last_heard_ ? std::max(next_try_, *last_heard_ + longest_gap()) : next_try_;
  }

  void on_deadline() override {
    is_check_due_ = false;
    if ((!last_heard_ || now() - *last_heard_ >= first_pause) && !sample_.is_running()) {
      sample_ = host().start(std::make_unique<FirstSampleTask>(host(), peer_, need.id));
    }
    const auto on_done = [this](const Completion&) {
      has_asked_ = true;
      next_try_ = now() + pause_;
      pause_ = std::min(2 * pause_, longest_pause);
      reschedule();
    };
    request_ =
        host().start(std::make_unique<RaiseRateTask>(host(), peer_, need, Callbacks<>{on_done}));
  }

  Peer peer_;
  Operation request_;
  Operation sample_;
  std::optional<Instant> last_heard_;
  Instant next_try_;
  Duration pause_ = first_pause;
  bool has_asked_ = false;
  bool is_check_due_ = false;
};

StreamKeeper::StreamKeeper(Host& host, const Peer& peer, const std::vector<StreamNeed>& needs)
    : host_(host), peer_(peer) {
  for (const StreamNeed& each : needs)
    streams_.push_back(std::make_unique<Stream>(host, peer, each));
}

StreamKeeper::~StreamKeeper() = default;

void StreamKeeper::need(const StreamNeed& need) {
  auto stream =
      std::ranges::find(streams_, need.id, [](const auto& each) { return each->need.id; });
  if (stream == streams_.end())
    stream = streams_.insert(stream, std::make_unique<Stream>(host_, peer_, need));
  (*stream)->insist_on(need.hz);
}

bool StreamKeeper::has_tried_all() const {
  return std::ranges::all_of(streams_, [](const auto& stream) { return stream->has_been_tried(); });
}

}  // namespace mavloom::service
