#include "mavloom/service/task.hpp"

namespace mavloom::service {

TaskBase::TaskBase(Host& host, const Peer& peer, const std::vector<wire::MessageId>& wanted,
                   std::string lane)
    : Service(host, wanted), peer_(peer), lane_(std::move(lane)) {}

void TaskBase::on_cancel() { finish_without_value(failed(FailureKind::cancelled, "cancelled")); }

Duration TaskBase::time_for_late_answers() const {
  return last_sent_ ? *last_sent_ + 3 * round_trip().timeout() - now() : Duration::zero();
}

void TaskBase::send(const Packet& packet) {
  last_sent_ = now();
  send(peer_.channel, packet);
}

Retry TaskBase::make_retry(Duration shortest) const {
  return {round_trip(), host().patience(), shortest};
}

void TaskBase::adopt(Operation child) {
  if (is_finished()) return child.abandon();
  std::erase_if(children_, [](const Operation& other) { return !other.is_running(); });
  children_.push_back(std::move(child));
}

bool TaskBase::close() {
  if (is_finished()) return false;
  if (stage_ == Stage::running) host().shut_lane(*this, quiet_time());
  stage_ = Stage::finished;
  for (Operation& child : children_) child.abandon();
  host().review_tasks_soon();
  return true;
}

Completion TaskBase::doubted_if_address_shared(Completion verdict) const {
  if (!started_ || !relies_on_addressed_answers() || !host().was_address_shared_since(*started_)) {
    return verdict;
  }
  const bool rests_on_no_answer =
      verdict.cause == FailureKind::no_answer || verdict.cause == FailureKind::bad_request ||
      verdict.cause == FailureKind::storage || verdict.cause == FailureKind::cancelled;
  if (rests_on_no_answer || verdict.cause == FailureKind::shared_id) return verdict;
  std::string doubt =
      "another program on the link had our system and component id, so the answers may have been "
      "for it: try again, with a component id that it does not use";
  if (!verdict.message.empty()) doubt = verdict.message + "; but " + doubt;
  return unconfirmed(FailureKind::shared_id, std::move(doubt));
}

bool Operation::is_running() const {
  const auto task = task_.lock();
  return task && !task->is_finished();
}

void Operation::cancel() {
  const auto task = task_.lock();
  if (!task || task->is_finished()) return;
  task->cancel_asked_ = true;
  task->host().review_tasks_soon();
}

void Operation::abandon() {
  if (const auto task = task_.lock()) task->abandoned_ = true;
  cancel();
}

}  // namespace mavloom::service
