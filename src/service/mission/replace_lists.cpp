#include "service/mission/replace_lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "mavloom/service/text/remarks.hpp"
#include "service/mission/list_change.hpp"

namespace mavloom::service {
namespace {

// This task replaces several lists, all or none, though the protocol has no transaction:
// 1. Check that the vehicle would store the new items as written.
// 2. Read every old list, and check that the mission is not being flown.
// 3. Write each new list, and read it back.
// 4. After a failure, go through the lists backwards, and put back the old one wherever the vehicle
//    holds what we wrote. A list that may be another station's is left.
class ReplaceListsTask final : public Task<UploadReport> {
 public:
  ReplaceListsTask(Host& host, const MissionVehicle& vehicle, std::vector<NewList> lists,
                   Callbacks<UploadReport> callbacks, UploadOptions options, const char* lane)
      : Task(host, vehicle.component.peer, {}, std::move(callbacks), lane),
        vehicle_(vehicle),
        lists_(std::move(lists)),
        options_(std::move(options)) {}

 private:
  static constexpr int max_attempts = 4;

  ListChange& change() { return changes_[index_]; }

  // Steps 1 and 2 change nothing on the vehicle.

  void on_start() override {
    for (NewList& list : lists_) {
      auto prepared = ListChange::prepare(vehicle_.traits, list.type, std::move(list.items));
      if (!prepared) return conclude(failed(FailureKind::bad_request, prepared.error().message));
      std::ranges::move(mission_cautions(vehicle_.traits, prepared->items),
                        std::back_inserter(notes_));
      changes_.push_back(std::move(*prepared));
    }
    if (options_.force) return read_old();
    for (const ListChange& each : changes_) {
      if (!each.has_serious_differences()) continue;
      return conclude(failed(
          FailureKind::bad_request,
          fmt::format("{} would not follow the {} as written: {}; nothing was sent: change those "
                      "items, or use --force",
                      to_text(peer()), list_in_words(each.type()), each.differences_in_words())));
    }
    read_old();
  }

  void read_old() {
    if (index_ == changes_.size()) return check_flight();
    read([this](Outcome<HeldList> held) {
      if (held.cause == FailureKind::unsupported && lists_[index_].is_optional) {
        notes_.push_back(held.message);
        lists_.erase(lists_.begin() + static_cast<std::ptrdiff_t>(index_));
        changes_.erase(changes_.begin() + static_cast<std::ptrdiff_t>(index_));
        return read_old();
      }
      // Only the mission may go unread. For the other lists, this reading also shows that the
      // vehicle keeps them apart from its mission.
      const bool is_mission = change().type() == MissionType::mission;
      if (!held && !(is_mission && options_.force)) {
        held.message += "; nothing was changed";
        if (is_mission) held.message += ", and --force uploads without keeping the old one";
        return conclude(held);
      }
      if (held) keep_old(std::move(held.value));
      ++index_;
      read_old();
    });
  }

  void keep_old(HeldList held) {
    change().old = std::move(held);
    if (!options_.on_old_list) return;
    Plan plan;
    take_from_vehicle(plan, change().type(), change().old->items, home_item_of(vehicle_.traits));
    options_.on_old_list(change().type(), plan);
  }

  void check_flight() {
    const auto has_type = [](const ListChange& each) {
      return each.type() == MissionType::mission;
    };
    if (std::ranges::none_of(changes_, has_type)) return begin_writing();
    const auto on_done = [this](const Completion& verdict) {
      if (!verdict && !options_.force) return conclude(verdict);
      is_flown_ = !verdict;
      if (is_flown_) notes_.emplace_back("the flight goes on at the same item number");
      begin_writing();
    };
    adopt(check_mission_not_flown(host(), vehicle_.component, {on_done}));
  }

  // Step 3 writes the new lists.

  void begin_writing() {
    index_ = 0;
    remarks_.emplace(host(), peer());
    write_next();
  }

  void write_next() {
    attempts_ = 0;
    if (index_ < changes_.size()) return write_new();
    conclude(failure_.value_or(confirmed()));
  }

  void write_new() {
    if (is_cancelled_) return roll_back(cancellation());
    ++attempts_;
    // In flight no item is marked as current, since PX4 would start again from it.
    const bool marks_first = change().type() == MissionType::mission && !is_flown_;
    writing_new_ = write(change().new_wire_items(),
                         marks_first ? std::optional<std::uint16_t>(0) : std::nullopt,
                         [this](const Outcome<WriteReport>& written) { take_written(written); });
  }

  void take_written(const Outcome<WriteReport>& written) {
    change().is_touched = change().is_touched || written.value.may_have_changed;
    if (!change().is_touched) {
      if (may_repeat(written)) return write_new();
      return roll_back(is_cancelled_ ? cancellation() : Completion(written));
    }
    change().report.holding = Holding::unknown;
    if (written) return read_back(written);
    if (written.value.is_still_open) {
      failure_ = is_cancelled_ ? cancellation() : Completion(written);
      attempts_ = 0;
      return put_back();
    }
    after_late_frames([this, written] { read_back(written); });
  }

  bool may_repeat(const Outcome<WriteReport>& written) const {
    return written.value.may_be_repeated && attempts_ < max_attempts && !is_cancelled_;
  }

  void read_back(const Outcome<WriteReport>& written) {
    read([this, written](const Outcome<HeldList>& held) {
      if (held) return judge(written, held.value);
      const std::string sent =
          fmt::format("{} accepted the {}", to_text(peer()), list_in_words(change().type()));
      roll_back(failed(written ? held.cause : written.cause,
                       (written ? sent : written.message) + ", and then " + held.message));
    });
  }

  void judge(const Outcome<WriteReport>& written, const HeldList& held) {
    ListChange& list = change();
    const Holding holding = list.classify(held, written.value.may_be_complete, written.value.id);
    list.report.holding = holding;
    if (holding == Holding::altered_list) list.altered = held.items;
    if (written || holding == Holding::new_list || holding == Holding::altered_list) {
      list.report.differences = compare_lists(list.traits, list.type(), list.items, held.items);
    } else {
      if (holding != Holding::other_list && may_repeat(written)) return write_new();
      return roll_back(is_cancelled_ ? cancellation() : Completion(written));
    }
    if (holding != Holding::new_list) {
      const Completion mismatch =
          failed(FailureKind::mismatch,
                 fmt::format("{} does not hold the {} as sent: {}", to_text(peer()),
                             list_in_words(list.type()), list.differences_in_words()));
      if (!options_.force || !list.is_as_foreseen(held)) return roll_back(mismatch);
      failure_ = failure_
                     ? failed(FailureKind::mismatch, failure_->message + "; " + mismatch.message)
                     : mismatch;
    }
    ++index_;
    write_next();
  }

  // Step 4 puts the old lists back.

  void roll_back(Completion why) {
    failure_ = std::move(why);
    attempts_ = 0;
    const Holding holding = change().report.holding;
    if (holding == Holding::mixture) return put_back();
    // A second reading shows whether the first ran into another station's upload.
    if (holding == Holding::altered_list) return look_before_putting_back();
    roll_back_earlier();
  }

  void roll_back_earlier() {
    if (index_ == 0) return conclude(*failure_);
    --index_;
    attempts_ = 0;
    look_before_putting_back();
  }

  void look_before_putting_back(const std::string& last_failure = {}) {
    read([this, last_failure](const Outcome<HeldList>& held) {
      ListChange& list = change();
      Holding& holding = list.report.holding;
      holding = held ? list.classify(held.value, false, 0) : Holding::unknown;
      // The old and the new list may be the same.
      if (holding == Holding::new_list && list.is_old(held.value)) holding = Holding::old_list;
      if (holding == Holding::old_list || holding == Holding::other_list)
        return roll_back_earlier();
      if (!held) return fail_to_put_back(held.message);
      if (attempts_ < max_attempts) return put_back();
      fail_to_put_back(last_failure.empty() ? "it is not stored as it was" : last_failure);
    });
  }

  void put_back() {
    Result<WireItems> items = change().old_wire_items();
    if (!items) return fail_to_put_back(items.error().message);
    ++attempts_;
    change().was_put_back = true;
    write(std::move(*items), is_flown_ ? std::nullopt : change().old->current,
          [this](const Outcome<WriteReport>& written) {
            if (written) return look_before_putting_back();
            after_late_frames([this, why = written.message] { look_before_putting_back(why); });
          });
  }

  void fail_to_put_back(const std::string& why) {
    failure_->message +=
        fmt::format("; the old {} could not be put back: {}", list_in_words(change().type()), why);
    roll_back_earlier();
  }

  // The outcome says what the vehicle holds of each list.

  void conclude(Completion verdict) {
    UploadReport summary{.notes = std::move(notes_)};
    for (const ListChange& each : changes_) {
      summary.lists.push_back(each.report);
      if (each.report.holding == Holding::new_list && !each.report.differences.empty()) {
        summary.notes.push_back(fmt::format("{} rounds or does not use some values of the {}: {}",
                                            to_text(peer()), list_in_words(each.type()),
                                            each.differences_in_words()));
      }
    }
    const bool is_refusal =
        verdict.cause == FailureKind::refused || verdict.cause == FailureKind::unsupported;
    if (!is_refusal || is_cancelled_ || !remarks_ || remarks_->is_empty())
      return finish(with_holdings(std::move(verdict)), std::move(summary));
    adopt(remarks_->explain({[this, verdict, summary](const Outcome<Remarks>& said) mutable {
      verdict.message += quote_remarks(said.value);
      finish(with_holdings(std::move(verdict)), std::move(summary));
    }}));
  }

  Completion with_holdings(Completion verdict) const {
    if (verdict || !remarks_) return verdict;
    verdict.status = Status::failed;
    for (const ListChange& each : changes_) {
      verdict.message += "; " + each.holding_in_words();
      if (each.report.holding == Holding::unknown) verdict.status = Status::unconfirmed;
    }
    return verdict;
  }

  static Completion cancellation() {
    return failed(FailureKind::cancelled, "the upload was cancelled");
  }

  void on_cancel() override {
    is_cancelled_ = true;
    if (!remarks_) return conclude(cancellation());
    writing_new_.cancel();
  }

  // These helpers start the single transfers.

  std::function<void(Progress)> telling_progress() {
    return [this](Progress progress) { report(progress); };
  }

  void read(std::function<void(Outcome<HeldList>)> then) {
    adopt(read_list(host(), vehicle_, change().type(), {std::move(then), telling_progress()}));
  }

  Operation write(WireItems items, std::optional<std::uint16_t> current,
                  std::function<void(Outcome<WriteReport>)> then) {
    Operation operation = write_list(host(), vehicle_, change().type(), std::move(items), current,
                                     {std::move(then), telling_progress()});
    adopt(operation);
    return operation;
  }

  // Frames of a failed write may still be under way and change the list, so the next step waits.
  void after_late_frames(std::function<void()> then) {
    after_rest_ = std::move(then);
    rest_ends_ = now() + quiet_time();
    reschedule();
  }

  Duration quiet_time() const override { return 3 * round_trip().timeout(); }
  Instant deadline() const override { return rest_ends_; }

  void on_deadline() override {
    rest_ends_ = never;
    std::exchange(after_rest_, {})();
  }

  MissionVehicle vehicle_;
  std::vector<NewList> lists_;
  UploadOptions options_;
  std::vector<ListChange> changes_;
  std::size_t index_ = 0;
  int attempts_ = 0;
  std::optional<Completion> failure_;
  std::vector<std::string> notes_;
  std::optional<RemarkCollector> remarks_;  // This is set from the first write on.
  Operation writing_new_;
  std::function<void()> after_rest_;
  Instant rest_ends_ = never;
  bool is_flown_ = false;
  bool is_cancelled_ = false;
};

}  // namespace

Operation replace_lists(Host& host, const MissionVehicle& vehicle, std::vector<NewList> lists,
                        Callbacks<UploadReport> callbacks, UploadOptions options,
                        const char* lane) {
  return host.start(std::make_unique<ReplaceListsTask>(
      host, vehicle, std::move(lists), std::move(callbacks), std::move(options), lane));
}

}  // namespace mavloom::service
