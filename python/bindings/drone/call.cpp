#include "bindings/drone/call.hpp"

#include <thread>

#include "bindings/errors.hpp"

namespace mavloom::python {
namespace {

// The library's messages name the program's flag, where Python has a keyword.
std::string with_force_keyword(std::string message) {
  constexpr std::string_view flag = "--force";
  for (std::size_t at = message.find(flag); at != std::string::npos; at = message.find(flag, at))
    message.replace(at, flag.size(), "force=True");
  return message;
}

}  // namespace

void CallContext::report(service::Progress progress) {
  const std::scoped_lock lock(mutex_);
  progress_ = progress;
}

void CallContext::warn(std::string_view remark) {
  const std::scoped_lock lock(mutex_);
  if (!remark.empty()) remarks_.emplace_back(remark);
}

void CallContext::require(service::Completion verdict) {
  verdict.message = with_force_keyword(std::move(verdict.message));
  require_confirmed(verdict);
  warn(verdict.message);
}

void DroneCall::start(DroneSession& session, std::uint64_t caller) {
  context_->session_ = &session;
  context_->caller_ = caller;
  std::packaged_task<void()> task([context = context_, work = std::move(work_)] {
    const std::stop_callback on_closing(context->session().closing(),
                                        [&] { context->stop_.request_stop(); });
    work(*context);
  });
  std::shared_future<void> ended = task.get_future();
  std::thread([task = std::move(task), use = session.use()]() mutable { task(); }).detach();
  ended_ = std::move(ended);
}

bool DroneCall::wait(Duration timeout) const {
  return !ended_.valid() || ended_.wait_for(timeout) == std::future_status::ready;
}

service::Progress DroneCall::progress() const {
  const std::scoped_lock lock(context_->mutex_);
  return context_->progress_;
}

std::vector<std::string> DroneCall::remarks() const {
  const std::scoped_lock lock(context_->mutex_);
  return context_->remarks_;
}

const std::string& DroneCall::result() const {
  if (ended_.valid()) ended_.get();
  return context_->result;
}

Duration checked_duration(double seconds, std::string_view name) {
  constexpr double for_ever_s = 1e9;
  if (seconds >= 0) return seconds < for_ever_s ? from_seconds(seconds) : Duration::max();
  raise_error({ErrorCode::invalid_argument, std::string(name) + " must be 0 seconds or more"});
}

}  // namespace mavloom::python
