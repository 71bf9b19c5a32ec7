#include <fmt/core.h>

#include <algorithm>

#include "service/mission/replace_lists.hpp"

namespace mavloom::service {
namespace {

class UploadPlanTask final : public Task<UploadReport> {
 public:
  UploadPlanTask(Host& host, const RemoteComponent& vehicle, Plan plan,
                 Callbacks<UploadReport> callbacks, PlanUploadOptions options)
      : Task(host, vehicle.peer, {}, std::move(callbacks), mission_lane),
        vehicle_{vehicle},
        plan_(std::move(plan)),
        options_(std::move(options)) {}

 private:
  Duration quiet_time() const override { return 3 * round_trip().timeout(); }

  void on_start() override {
    choose_lists();
    if (chosen_.empty())
      return finish(failed(FailureKind::bad_request, "the plan holds no such items"));
    const auto on_done = [this](const Outcome<autopilot::MissionTraits>& found) {
      if (!found) return finish(found);
      if (!found.message.empty()) notes_.push_back(found.message);
      vehicle_.traits = found.value;
      count_lists_left_alone();
    };
    adopt(find_mission_traits(host(), vehicle_.component, options_.home, {on_done}));
  }

  void choose_lists() {
    for (const MissionType type : mission_types) {
      const bool is_named = std::ranges::count(options_.lists, type) > 0;
      if (!is_named && !options_.lists.empty()) continue;
      const bool is_stated_empty = std::ranges::count(plan_.stated_empty, type) > 0;
      if (!plan_.list(type).empty() || (is_named && is_stated_empty)) {
        chosen_.push_back(type);
      } else if (is_stated_empty) {
        to_count_.push_back(type);
      } else if (is_named) {
        notes_.push_back(
            fmt::format("{}: left alone, as the file says nothing of it", list_name(type)));
      }
    }
  }

  // Whoever uploads a plan without a fence may believe that the vehicle then has none. So a note
  // counts the items of each list that stays.
  void count_lists_left_alone() {
    if (counted_ == to_count_.size()) return replace();
    const MissionType type = to_count_[counted_++];
    const auto on_done = [this, type](const Outcome<HeldList>& held) {
      const std::size_t home = vehicle_.traits.is_home(type, 0) ? 1 : 0;
      if (held ? held.value.count > home : held.cause != FailureKind::unsupported) {
        notes_.push_back(fmt::format(
            "the plan has no {0}, so {1} keeps {2}; 'mavloom mission clear --type {3}' removes "
            "them",
            list_in_words(type), to_text(peer()),
            held ? fmt::format("its old {} {} items", held.value.count - home, list_name(type))
                 : fmt::format("any {} items that it has", list_name(type)),
            list_name(type)));
      }
      count_lists_left_alone();
    };
    adopt(read_list(host(), vehicle_, type, {on_done}, brief_count));
  }

  void replace() {
    std::vector<NewList> lists;
    for (const MissionType type : chosen_) {
      NewList& list = lists.emplace_back(NewList{type, {}, plan_.list(type).empty()});
      if (!list.is_optional)
        list.items = items_for_vehicle(plan_, type, home_item_of(vehicle_.traits));
    }
    const auto on_done = [this](Outcome<UploadReport> replaced) {
      replaced.value.notes.insert(replaced.value.notes.begin(), notes_.begin(), notes_.end());
      finish(replaced, std::move(replaced.value));
    };
    replacing_ = replace_lists(host(), vehicle_, std::move(lists),
                               {on_done, [this](Progress progress) { report(progress); }},
                               options_.upload, "mission plan");
    adopt(replacing_);
  }

  void on_cancel() override {
    if (!replacing_.is_running()) return Task::on_cancel();
    replacing_.cancel();
  }

  MissionVehicle vehicle_;
  Plan plan_;
  PlanUploadOptions options_;
  std::vector<MissionType> chosen_;
  std::vector<MissionType> to_count_;
  std::size_t counted_ = 0;
  std::vector<std::string> notes_;
  Operation replacing_;
};

}  // namespace

Operation MissionClient::upload_plan(const Plan& plan, Callbacks<UploadReport> callbacks,
                                     PlanUploadOptions options) const {
  return host_->start(std::make_unique<UploadPlanTask>(*host_, vehicle_, plan, std::move(callbacks),
                                                       std::move(options)));
}

Operation MissionClient::upload(MissionType type, const autopilot::MissionItems& items,
                                Callbacks<> callbacks, UploadOptions options) const {
  const auto on_done = [tell = std::move(callbacks.on_done)](Outcome<UploadReport> replaced) {
    for (const std::string& note : replaced.value.notes)
      replaced.message += (replaced.message.empty() ? "" : "; ") + note;
    if (tell) tell({replaced});
  };
  return replace_lists(*host_, {vehicle_}, {{type, items}},
                       {on_done, std::move(callbacks.on_progress)}, std::move(options),
                       mission_lane);
}

}  // namespace mavloom::service
