#include <fmt/core.h>

#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "service/gaps.hpp"
#include "service/mission/transfers.hpp"

namespace mavloom::service {
namespace {

class DownloadItemsTask final : public MissionTask<MissionItems> {
 public:
  DownloadItemsTask(Host& host, const Component& target, MissionType list,
                    Callbacks<MissionItems> callbacks, std::string lane)
      : MissionTask(
            host, target, list,
            ids_of<msg::MissionCount, msg::MissionItemInt, msg::MissionItem, msg::MissionAck>(),
            std::move(callbacks), std::move(lane)) {}

 private:
  static constexpr int max_restarts = 5;

  void on_start() override {
    if (!refuses_type()) ask();
  }

  void ask() {
    if (!count_) send(addressed(msg::MissionRequestList{.mission_type = type}, peer()));
    // PX4 gives up if it is asked for anything but the next item.
    for (const std::size_t seq : gaps_.next_batch(is_ardupilot() ? 8 : 1)) {
      send(msg::MissionRequestInt{peer().system(), peer().component(),
                                  static_cast<std::uint16_t>(seq), type});
    }
    retry.sent(now());
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto item = item_in(frame)) {
      if (item->mission_type == type && gaps_.is_asked_for(item->seq)) take_item(*item);
    } else if (const auto count = frame.as<msg::MissionCount>()) {
      if (count->mission_type == type) take_count(*count);
    } else if (const auto answer = answer_in(frame); answer && answer != Answer::accepted) {
      take_refusal(*answer);
    }
  }

  void take_count(const msg::MissionCount& count) {
    if (count_) {
      if (count.count != count_->count || count.opaque_id != count_->opaque_id) restart();
      return;
    }
    retry.answered(now());
    refusal_.reset();
    count_ = count;
    gaps_ = Gaps(count.count);
    items_.assign(count.count, {});
    go_on();
  }

  void take_item(const msg::MissionItemInt& item) {
    retry.answered(now());
    retry.progressed(now());
    gaps_.fill(item.seq);
    items_[item.seq] = item;
    go_on(item.seq);
  }

  void go_on(std::size_t seq = 0) {
    report(gaps_.progress());
    if (gaps_.is_complete()) {
      acknowledge(Answer::accepted);
      return finish(confirmed(), from_wire(items_));
    }
    if (gaps_.ends_batch(seq)) ask();
  }

  // A vehicle that is busy with an upload says no more than this, so asking goes on.
  void take_refusal(Answer answer) {
    refusal_ = refusal(account("refused to send"), answer);
    if (answer == Answer::unsupported) return finish(*refusal_);
    if (count_) restart();
  }

  // What has come may belong to a list that is no longer there.
  void restart() {
    if (++restarts_ > max_restarts) {
      return finish(refusal_.value_or(failed(Cause::bad_reply, account("keeps changing"))));
    }
    count_.reset();
    gaps_ = Gaps();
    retry.progressed(now());
  }

  void on_deadline() override {
    if (!retry.is_exhausted(now())) return ask();
    if (refusal_) return finish(*refusal_);
    const Progress got = gaps_.progress();
    finish(failed(
        Cause::no_answer,
        count_ ? account(fmt::format("fell silent after {} of {} items of", got.done, got.total))
               : account("did not answer the request for")));
  }

  void on_cancel() override {
    acknowledge(Answer::operation_cancelled);
    MissionTask::on_cancel();
  }

  std::optional<msg::MissionCount> count_;
  Gaps gaps_;
  WireItems items_;
  std::optional<Verdict> refusal_;
  int restarts_ = 0;
};

}  // namespace

Operation download_items(Host& host, const Component& vehicle, MissionType type,
                         Callbacks<MissionItems> callbacks, std::string lane) {
  return host.start(std::make_unique<DownloadItemsTask>(host, vehicle, type, std::move(callbacks),
                                                        std::move(lane)));
}

Operation MissionClient::download(MissionType type, Callbacks<MissionItems> callbacks) const {
  return download_items(*host_, vehicle_, type, std::move(callbacks), mission_lane);
}

}  // namespace mavloom::service
