// An upload is driven by the vehicle: we send the count, it requests each item, and it acks the
// last. When it falls silent, we repeat our last message. Every outcome comes with a `WriteReport`,
// from which the caller decides whether to read back, repeat or restore.

#include <fmt/core.h>

#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "mavloom/service/command/command.hpp"
#include "service/mission/item_form.hpp"
#include "service/mission/transfers.hpp"

namespace mavloom::service {
namespace {

// INAV knows only the plain frames, and refuses a return in any but two of them.
Packet as_older_item(msg::MissionItemInt item) {
  const bool is_return = item.command == msg::MavCmd::nav_return_to_launch;
  item.frame = is_return ? msg::MavFrame::mission : autopilot::plain_frame(item.frame);
  if (is_return) item.x = item.y = 0;
  return as_float_item(item);
}

class WriteListTask final : public MissionTask<WriteReport> {
 public:
  WriteListTask(Host& host, const MissionVehicle& target, MissionType list, WireItems items,
                std::optional<std::uint16_t> current, Callbacks<WriteReport> callbacks)
      : MissionTask(host, target, list,
                    ids_of<msg::MissionRequestInt, msg::MissionRequest, msg::MissionAck>(),
                    std::move(callbacks), mission_write_lane),
        items_(std::move(items)),
        current_(current) {}

 private:
  static constexpr int tries_for_last_item = 5;

  void on_start() override {
    last_progress_ = now();
    transmit();
  }

  void transmit() {
    if (asked_) {
      msg::MissionItemInt item = addressed(items_[*asked_], peer());
      item.current = asked_ == current_ ? 1 : 0;
      send(form_.next() == ItemFormChoice::Form::integers ? Packet(item) : as_older_item(item));
    } else if (items_.empty()) {
      // INAV does not clear on a count of 0.
      send(msg::MissionClearAll{peer().system(), peer().component(), type});
    } else {
      send(msg::MissionCount{peer().system(), peer().component(),
                             static_cast<std::uint16_t>(items_.size()), type});
    }
    retry.sent(now());
  }

  bool has_sent_all() const { return reached_ == items_.size(); }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto ack = frame.as<msg::MissionAck>()) {
      if (ack->mission_type == type) take_answer(*ack, frame.target() == host().address());
      return;
    }
    const auto request = request_in(frame);
    if (!request || request->type != type || request->seq >= items_.size()) return;
    // A request that skips ahead is left over from an earlier upload.
    if (request->seq > reached_) return;
    if (frame.is<msg::MissionRequestInt>()) form_.note_integer_request();
    if (!asked_ || request->seq > *asked_) {
      retry.answered(now());
      form_.note_taken();
    } else {
      retry.stop();
    }
    // Requests for items that were sent before count as progress only so often, or a vehicle could
    // keep the upload going for ever.
    if (request->seq == reached_ ||
        (request->seq == *asked_ + 1 && ++repeats_ < 4 * items_.size())) {
      last_progress_ = now();
    }
    go_to_item(request->seq);
  }

  void go_to_item(std::uint16_t seq) {
    asked_ = seq;
    reached_ = std::max<std::size_t>(reached_, seq + 1);
    transmit();
    report({reached_ - 1, items_.size()});
  }

  // ArduPilot says "invalid sequence" to a repeated item, and asks for the next again. INAV never
  // repeats a request that was lost, so its next item goes unasked.
  void take_repeated_item_answer() {
    if (!asked_ || has_sent_all() || !form_.has_repeated_floats()) return;
    retry.stop();
    form_.note_taken();
    last_progress_ = now();
    go_to_item(static_cast<std::uint16_t>(*asked_ + 1));
  }

  void take_answer(const msg::MissionAck& ack, bool is_for_us) {
    const Answer answer = ack.type;
    if (answer == Answer::accepted) {
      if (!has_sent_all()) return;
      report({items_.size(), items_.size()});
      return finish(
          confirmed(),
          {.may_have_changed = true, .may_be_complete = true, .id = is_for_us ? ack.opaque_id : 0});
    }
    if (answer == Answer::invalid_sequence) return take_repeated_item_answer();
    // These two also mean a time-out, a busy vehicle, or an item that came again after the end.
    const bool is_vague = answer == Answer::error || answer == Answer::operation_cancelled;
    // PX4 may go on waiting for items after such an answer.
    if (is_vague && !items_.empty()) acknowledge(Answer::operation_cancelled);
    finish(refusal_of(answer),
           {.may_have_changed = asked_ || !is_for_us || (items_.empty() && retry.tries() > 1),
            .may_be_complete = has_sent_all(),
            // An upload that has begun is denied only in a late answer to an earlier request.
            .may_be_repeated = is_vague || (asked_ && answer == Answer::denied)});
  }

  Completion refusal_of(Answer answer) const {
    if (items_.empty()) return refusal(account("refused to clear"), answer);
    if (!asked_ && (answer == Answer::denied || answer == vehicle.traits.busy_answer)) {
      Completion verdict = refusal(account("refused"), answer);
      verdict.message += ", as it does while another station has a transfer under way";
      return verdict;
    }
    if (!asked_ || answer == Answer::operation_cancelled)
      return refusal(account("refused"), answer);
    return refusal(account(fmt::format("refused item {} ({}) of", *asked_,
                                       command_name(items_[*asked_].command))),
                   answer);
  }

  Instant deadline() const override {
    return std::min(retry.deadline(), later(last_progress_, host().patience()));
  }

  void on_deadline() override {
    const bool is_exhausted = now() >= later(last_progress_, host().patience());
    if (has_sent_all() && (is_exhausted || retry.tries() >= tries_for_last_item)) {
      return finish(
          unconfirmed(FailureKind::no_answer, account(items_.empty() ? "did not say that it cleared"
                                                                     : "did not acknowledge")),
          {.may_have_changed = true, .may_be_complete = true, .may_be_repeated = true});
    }
    if (!is_exhausted) return transmit();
    give_up(failed(FailureKind::no_answer,
                   account(asked_ ? fmt::format("fell silent at item {} of", *asked_)
                                  : "did not answer the offer of")));
  }

  void on_cancel() override { give_up(failed(FailureKind::cancelled, "cancelled")); }

  void give_up(Completion verdict) {
    if (!items_.empty()) acknowledge(Answer::operation_cancelled);
    // Only half of the vehicle's time-out is counted on, since our next message must still reach
    // it.
    const Duration open_for = vehicle.traits.transfer_timeout.value_or(Duration::zero()) / 2;
    const bool is_still_open = !vehicle.traits.obeys_cancel && asked_ && !has_sent_all() &&
                               now() - last_progress_ < open_for;
    finish(std::move(verdict), {.may_have_changed = true,
                                .may_be_complete = has_sent_all(),
                                .is_still_open = is_still_open});
  }

  ItemFormChoice form_{vehicle.traits.may_lack_integer_items};
  WireItems items_;
  std::optional<std::uint16_t> current_;
  std::optional<std::uint16_t> asked_;
  std::size_t reached_ = 0;  // How many items have been sent.
  std::size_t repeats_ = 0;
  Instant last_progress_{};
};

}  // namespace

Operation write_list(Host& host, const MissionVehicle& vehicle, MissionType type, WireItems items,
                     std::optional<std::uint16_t> current, Callbacks<WriteReport> callbacks) {
  return host.start(std::make_unique<WriteListTask>(host, vehicle, type, std::move(items), current,
                                                    std::move(callbacks)));
}

}  // namespace mavloom::service
