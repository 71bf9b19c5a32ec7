// A read asks for the count, and then for the missing items in batches. It starts again whenever
// the list may have changed meanwhile, so that the result is never a mixture of two lists.

#include <fmt/core.h>

#include "mavloom/autopilot/mission_storage.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "service/gaps.hpp"
#include "service/mission/transfers.hpp"

namespace mavloom::service {
namespace {

class ReadListTask final : public MissionTask<HeldList> {
 public:
  ReadListTask(Host& host, const MissionVehicle& target, MissionType list,
               Callbacks<HeldList> callbacks, ReadOptions options)
      : MissionTask(
            host, target, list,
            ids_of<msg::MissionCount, msg::MissionItemInt, msg::MissionItem, msg::MissionAck>(),
            std::move(callbacks), options.lane),
        options_(options) {}

 private:
  static constexpr int max_restarts = 10;
  static constexpr int tries_before_older_request = 2;
  // Fewer answers for the mission may be late ones to an earlier request.
  static constexpr int answers_that_prove_type_ignored = 3;

  void on_start() override {
    if (type > MissionType::rally)
      return finish(
          failed(FailureKind::bad_request, "name the mission, the fence or the rally points"));
    if (type != MissionType::mission && vehicle.component.version == wire::Version::v1 &&
        !vehicle.traits.follows_to_mavlink2) {
      return finish(
          failed(FailureKind::unsupported, account("speaks MAVLink 1, which cannot carry")));
    }
    ask();
  }

  void ask() {
    if (!count_) send(addressed(msg::MissionRequestList{.mission_type = type}, peer()));
    if (count_ && retry.tries() >= tries_before_older_request)
      adds_older_request_ = vehicle.traits.may_lack_integer_items && !has_had_integer_item_;
    for (const std::size_t index : gaps_.next_batch(vehicle.traits.download_window)) {
      const auto seq = static_cast<std::uint16_t>(index);
      send(msg::MissionRequestInt{peer().system(), peer().component(), seq, type});
      if (adds_older_request_)
        send(msg::MissionRequest{peer().system(), peer().component(), seq, type});
    }
    retry.sent(now());
    asked_at_ = now();
  }

  // How long the vehicle keeps this download open without a request, if it keeps any state.
  std::optional<Duration> session_timeout() const {
    return count_ && vehicle.traits.wants_requests_in_order ? vehicle.traits.transfer_timeout
                                                            : std::nullopt;
  }

  Instant deadline() const override {
    constexpr int requests_per_timeout = 6;
    const auto timeout = session_timeout();
    return std::min(retry.deadline(),
                    timeout ? asked_at_ + *timeout / requests_per_timeout : never);
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto item = item_in(frame)) {
      if (item->mission_type != type) return;
      if (!frame.is<msg::MissionItemInt>()) {
        // This answers the older request, and is rounded.
        if (has_had_integer_item_) return;
      } else if (!std::exchange(has_had_integer_item_, true) && drop_rounded_items()) {
        return;
      }
      if (gaps_.is_asked_for(item->seq)) take_item(*item);
    } else if (const auto count = frame.as<msg::MissionCount>()) {
      if (count->mission_type == type) return take_count(*count);
      if (count->mission_type == MissionType::mission) take_answer_for_mission();
    } else if (const auto ack = frame.as<msg::MissionAck>()) {
      if (ack->mission_type == type && ack->type != Answer::accepted)
        return take_refusal(ack->type);
      if (ack->mission_type == MissionType::mission && ack->type == Answer::unsupported)
        take_answer_for_mission();
    }
  }

  // The vehicle turns out to know integer items, so only loss had hidden them.
  bool drop_rounded_items() {
    if (!std::exchange(adds_older_request_, false) || gaps_.progress().done == 0) return false;
    count_.reset();
    gaps_ = Gaps();
    retry.progressed(now());
    return true;
  }

  // INAV, old firmware and a bridge that speaks MAVLink 1 drop the type of a request.
  void take_answer_for_mission() {
    if (count_) return;
    ++answers_for_mission_;
    // PX4 repeats a count unasked until it is acknowledged. So its answers for the mission prove
    // nothing, unless it also never answers our request.
    if (vehicle.traits.wants_requests_in_order) return;
    if (answers_for_mission_ < answers_that_prove_type_ignored) return ask();
    fail_as_type_ignored();
  }

  void fail_as_type_ignored() {
    finish(failed(FailureKind::unsupported, account("does not tell its mission from")),
           {.ignores_type = true});
  }

  void take_count(const msg::MissionCount& count) {
    if (count_) {
      if (count.count != count_->count || count.opaque_id != count_->opaque_id) restart();
      return;
    }
    retry.answered(now());
    answered_at_ = now();
    refusal_.reset();
    count_ = count;
    if (!options_.is_count_only) {
      gaps_ = Gaps(count.count);
      items_.assign(count.count, {});
    }
    go_on();
  }

  void take_item(const msg::MissionItemInt& item) {
    // During so long a silence another station may have uploaded a whole list. Without a list id
    // that would not show, so the read restarts.
    const bool may_have_missed_upload = count_->opaque_id == 0 && !session_timeout() &&
                                        gaps_.progress().done > 0 &&
                                        retry.tries() >= std::max<int>(count_->count, 3);
    retry.answered(now());
    retry.progressed(now());
    answered_at_ = now();
    if (may_have_missed_upload) return restart();
    gaps_.fill(item.seq);
    items_[item.seq] = item;
    go_on(item.seq);
  }

  void go_on(std::size_t seq = 0) {
    report(gaps_.progress());
    if (gaps_.is_complete()) {
      acknowledge(items_.size() == count_->count ? Answer::accepted : Answer::operation_cancelled);
      return finish(confirmed(), held());
    }
    if (gaps_.ends_batch(seq)) ask();
  }

  HeldList held() const {
    HeldList list{.items = from_wire(items_),
                  .count = count_->count,
                  .id = count_->opaque_id,
                  .met_upload = met_upload_};
    for (autopilot::MissionItem& item : list.items)
      item = autopilot::item_as_meant(vehicle.traits, item);
    for (const msg::MissionItemInt& item : items_) {
      if (item.current != 0) list.current = item.seq;
    }
    return list;
  }

  // A vehicle that is busy with an upload refuses without a reason, so the task goes on asking.
  void take_refusal(Answer answer) {
    refusal_ = refusal(account("refused to send"), answer);
    if (answer == Answer::unsupported) return finish(*refusal_);
    met_upload_ = met_upload_ || answer == Answer::denied;
    if (count_) restart();
  }

  // The items that have come may belong to a list that is no longer there, so they are dropped.
  void restart() {
    met_upload_ = true;
    if (++restarts_ > max_restarts) {
      return finish(refusal_.value_or(failed(FailureKind::bad_reply, account("keeps changing"))));
    }
    count_.reset();
    gaps_ = Gaps();
    retry.progressed(now());
  }

  void on_deadline() override {
    // After so long a silence PX4 has dropped the download, and ignores requests for items.
    if (const auto timeout = session_timeout(); timeout && now() - answered_at_ > 2 * *timeout) {
      restart();
      if (is_finished()) return;
    }
    const bool is_silent = !count_ && !refusal_ && answers_for_mission_ == 0;
    const bool has_tried_enough =
        is_silent && options_.max_silent_tries && retry.tries() >= *options_.max_silent_tries;
    if (!has_tried_enough && !retry.is_exhausted(now())) return ask();
    if (refusal_) return finish(*refusal_);
    if (!count_ && answers_for_mission_ >= answers_that_prove_type_ignored)
      return fail_as_type_ignored();
    const Progress got = gaps_.progress();
    finish(failed(
        FailureKind::no_answer,
        count_ ? account(fmt::format("fell silent after {} of {} items of", got.done, got.total))
               : account("did not answer the request for")));
  }

  void on_cancel() override {
    acknowledge(Answer::operation_cancelled);
    MissionTask::on_cancel();
  }

  ReadOptions options_;
  std::optional<msg::MissionCount> count_;
  Gaps gaps_;
  WireItems items_;
  std::optional<Completion> refusal_;
  Instant asked_at_{};
  Instant answered_at_{};
  int restarts_ = 0;
  int answers_for_mission_ = 0;
  bool met_upload_ = false;
  bool adds_older_request_ = false;
  bool has_had_integer_item_ = false;
};

}  // namespace

Operation read_list(Host& host, const MissionVehicle& vehicle, MissionType type,
                    Callbacks<HeldList> callbacks, ReadOptions options) {
  return host.start(
      std::make_unique<ReadListTask>(host, vehicle, type, std::move(callbacks), options));
}

Operation MissionClient::download(MissionType type,
                                  Callbacks<autopilot::MissionItems> callbacks) const {
  const auto on_done = [tell = std::move(callbacks.on_done)](Outcome<HeldList> held) {
    if (tell) tell({held, std::move(held.value.items)});
  };
  return read_list(*host_, {vehicle_}, type, {on_done, std::move(callbacks.on_progress)},
                   {.lane = mission_lane});
}

}  // namespace mavloom::service
