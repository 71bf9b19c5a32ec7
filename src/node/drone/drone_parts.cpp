#include "node/drone/drone_parts.hpp"

#include <future>
#include <memory>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/node/files.hpp"
#include "node/drone/verdict_wait.hpp"
#include "node/ground/job.hpp"

namespace mavloom::node {
namespace {

// A vehicle that does not answer is still worth having, for what it sends unasked.
constexpr Duration longest_wait_for_first_status = std::chrono::seconds(6);
constexpr Duration longest_wait_for_last_hold = std::chrono::seconds(10);

std::string trouble_of(const Hub& hub) {
  for (const LinkStatistics& each : hub.statistics().links) {
    if (each.state != link::State::up && !each.state_detail.empty())
      return "; " + each.name + " is not open: " + each.state_detail;
  }
  return {};
}

}  // namespace

void Drone::Parts::close() {
  if (thread_) {
    // A callback may be in a blocking call, or about to make one.
    call([this] { is_closing_ = true; });
    cancel();
  }
  callbacks.close();
  if (setpoints && !is_in_callback()) hold_if_steered();
}

Drone::Parts::~Parts() {
  callbacks.close();
  thread_.reset();
  frames_.reset();
  listeners.clear();
  parameters.reset();
  setpoints.reset();
  status.reset();
  ground.reset();
}

void Drone::Parts::hold_if_steered() {
  bool is_steering = false;
  call([&] {
    is_closing_ = false;
    setpoints->hold();
    is_steering = setpoints->is_steering();
  });
  if (!is_steering) return;
  const auto has_ended = [this](bool is_over) {
    return is_over || !setpoints->is_steering() ? std::optional(service::confirmed())
                                                : std::nullopt;
  };
  // If the hold fails, the autopilot's own time-out for setpoints stops the vehicle.
  (void)run([&](const Done& done) {
    return wait_for_verdict(ground->host(), longest_wait_for_last_hold, has_ended, {done});
  });
}

Result<service::RemoteComponent> Drone::Parts::find_vehicle(const DroneOptions& options) {
  // The verdict is kept aside, or `run` would explain it by another vehicle than the target.
  std::optional<service::Outcome<service::RemoteComponent>> found;
  const auto search = [&](const Done& done) {
    return ground->find_vehicle(options.vehicle, {[&found, done](auto outcome) {
                                  found = std::move(outcome);
                                  done(service::confirmed());
                                }});
  };
  const service::Completion waited = run(search, options.stop);
  const service::Completion& verdict = found ? *found : waited;
  if (verdict) return found->value;
  if (verdict.cause == service::FailureKind::cancelled)
    return fail(ErrorCode::cancelled, verdict.message);
  const bool is_silent = verdict.cause == service::FailureKind::no_answer;
  if (!is_silent) return fail(ErrorCode::refused, verdict.message);
  // Nobody sees the notices of a drone's own hub, such as that its port may not be opened.
  return fail(ErrorCode::timed_out, verdict.message + (own_hub_ ? trouble_of(*own_hub_) : ""));
}

Result<> Drone::Parts::open(std::string_view link, const DroneOptions& options) {
  if (hub_ == nullptr) {
    hub_ = &own_hub_.emplace(own_loop_.emplace(), HubOptions{.dialect = options.dialect});
    if (const auto added = hub_->add_link(link); !added) return fail(added.error());
  }
  ground.emplace(*hub_, options.ground);
  if (own_hub_) ground->host().metadata_cache() = user_metadata_cache();
  const Result<service::RemoteComponent> found = find_vehicle(options);
  if (!found) return fail(found.error());
  if (options.on_frame) frames_.emplace(*hub_, found->peer.address.system, options.on_frame);
  if (own_loop_) callbacks.start_thread();
  const auto on_text = [this, tell = options.on_text](const autopilot::VehicleText& said) {
    if (tell) callbacks.post([tell, said] { tell(said); });
  };
  status.emplace(ground->host(), *found,
                 service::StatusOptions{.motion_hz = options.motion_hz, .on_text = on_text});
  status->need({msg::GlobalPositionInt::message_spec.id, options.motion_hz});
  status->need({msg::Attitude::message_spec.id, options.motion_hz});
  setpoints.emplace(*status, options.setpoints);
  parameters.emplace(ground->host(), *found);
  if (own_loop_) thread_.emplace(*own_loop_);
  const auto is_whole = [this](bool is_over) {
    return is_over || status->is_complete() ? std::optional(service::confirmed()) : std::nullopt;
  };
  const service::Completion waited = run(
      [&](const Done& done) {
        return wait_for_verdict(ground->host(), longest_wait_for_first_status, is_whole, {done});
      },
      options.stop);
  return waited ? Result<>() : fail(ErrorCode::cancelled, waited.message);
}

void Drone::Parts::call(const std::function<void()>& task) {
  if (thread_) return thread_->call(task);
  task();
}

bool Drone::Parts::is_in_callback() const {
  return thread_ ? thread_->is_current() : hub_->loop().is_running();
}

service::Completion Drone::Parts::run(const std::function<service::Operation(const Done&)>& start,
                                      const std::stop_token& stop) {
  if (is_in_callback()) return loop_is_running();
  const auto started = std::make_shared<service::Operation>();
  const std::stop_callback on_stop(stop,
                                   [&] { hub_->loop().post([started] { started->cancel(); }); });
  const auto begin = [&](const Done& done) -> service::Operation {
    if (is_closing_ || stop.stop_requested()) {
      done(service::failed(service::FailureKind::cancelled, "cancelled"));
      return {};
    }
    std::erase_if(blocking_, [](const service::Operation& each) { return !each.is_running(); });
    return *started = blocking_.emplace_back(start(done));
  };
  service::Completion verdict;
  if (thread_) {
    const auto promise = std::make_shared<std::promise<service::Completion>>();
    std::future<service::Completion> future = promise->get_future();
    call([&] {
      begin([this, promise](const service::Completion& ended) {
        promise->set_value(ground->explain_silence(ended));
      });
    });
    verdict = future.get();
  } else {
    verdict = ground->await([&](const service::Callbacks<>& awaited) {
      return begin(
          [on_done = awaited.on_done](const service::Completion& ended) { on_done({ended}); });
    });
  }
  return verdict;
}

void Drone::Parts::run_job(const std::function<void()>& job, const std::stop_token& stop) {
  // The stop is acted on by the loop's thread, where it cannot hit the job that comes next.
  const auto is_under_way = std::make_shared<bool>(false);
  const std::stop_callback on_stop(stop, [&] {
    hub_->loop().post([this, is_under_way] {
      if (*is_under_way) ground->cancel();
    });
  });
  const auto marked = [&] {
    const Subscription leave([&, was_running = is_job_running_] {
      is_job_running_ = was_running;
      *is_under_way = false;
    });
    is_job_running_ = true;
    *is_under_way = !stop.stop_requested();
    if (is_closing_ || !*is_under_way) ground->cancel();
    job();
  };
  if (thread_ && !thread_->is_current()) return thread_->call_between_runs(marked);
  marked();
}

void Drone::Parts::cancel() {
  call([this] {
    if (is_job_running_) ground->cancel();
    for (service::Operation& operation : blocking_) operation.cancel();
  });
}

void Drone::Parts::make_way() {
  manoeuvre.cancel();
  setpoints->release();
}

}  // namespace mavloom::node
