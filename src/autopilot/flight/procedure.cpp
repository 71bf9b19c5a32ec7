#include "autopilot/flight/procedure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "mavloom/autopilot/command_effect.hpp"
#include "mavloom/autopilot/command_preparation.hpp"

namespace mavloom::autopilot {
namespace {

using Modes = std::vector<std::string_view>;

constexpr double not_given = std::numeric_limits<double>::quiet_NaN();
constexpr double least_climb_m_s = 0.5;
// After its takeoff, a plane goes on for this long before it turns.
constexpr double straight_climb_s = 10;

Command reposition(std::optional<Coordinates> place, std::optional<double> height_m) {
  constexpr double usual_speed = -1;
  constexpr double may_change_mode = 1;
  return Command::of(
      msg::MavCmd::do_reposition,
      {usual_speed, may_change_mode, 0, not_given, place ? place->latitude : not_given,
       place ? place->longitude : not_given, height_m.value_or(not_given)});
}

Send sending(const Command& command) {
  return {[command](const Situation&) { return command; }};
}

tl::unexpected<Error> cannot(std::string reason) {
  return fail(ErrorCode::unsupported, std::move(reason));
}
tl::unexpected<Error> not_now(std::string reason) {
  return fail(ErrorCode::refused, std::move(reason));
}

class ProcedurePlanner {
 public:
  ProcedurePlanner(const Situation& now, bool force)
      : now_(now), status_(now.status), force_(force) {}

  Result<Procedure> operator()(const Arm& /*arm*/) const { return Procedure{arming()}; }

  Result<Procedure> operator()(const Takeoff& takeoff) const {
    const double height = takeoff.height_m;
    if (now_.is_rover()) return cannot("a rover cannot take off; arm it, and then use goto");
    if (!(height > 0)) return fail(ErrorCode::invalid_argument, "a takeoff needs a height above 0");
    if (status_.in_air == true)
      return not_now("it is in the air already; height changes its height");
    if (auto sound = check_height(height, now_.is_plane()); !sound) return fail(sound.error());

    const bool is_arduplane = now_.is_plane() && !now_.is_px4();
    std::vector<Step> start = arming(!is_arduplane);
    const Modes modes = now_.is_px4() ? Modes{"TAKEOFF", "HOLD"} : Modes{"GUIDED"};
    if (is_arduplane) {
      start.emplace_back(SetMode{"TAKEOFF"});
      start.emplace_back(Await{is_airborne(), {"TAKEOFF"}});
      start.emplace_back(Await{has_finished_takeoff_run(height), {"TAKEOFF"}});
      start.emplace_back(
          Send{[height](const Situation& then) { return reposition(ahead(then.status), height); }});
    } else {
      start.emplace_back(sending(Command::of(msg::MavCmd::nav_takeoff, {height})));
    }
    // PX4 circles a little short of a plane's height. And once it has called a takeoff over, it
    // takes its mission for finished, so rotors are given their target before then.
    if (now_.is_px4()) {
      if (now_.is_plane()) start.emplace_back(Await{is_in_mode({"HOLD"}, true), modes});
      start.emplace_back(sending(reposition({}, height)));
    }
    return towards(std::move(start), is_at_height(height), modes);
  }

  Result<Procedure> operator()(const GoTo& go) const {
    if (!(std::abs(go.place.latitude) <= 90 && std::abs(go.place.longitude) <= 180)) {
      return fail(ErrorCode::invalid_argument,
                  "give a latitude within 90 degrees and a longitude within 180");
    }
    if (now_.is_rover() && go.height_m.value_or(0) != 0) return cannot("a rover takes no height");
    if (auto ready = check_under_way(); !ready) return fail(ready.error());
    // A quadplane crosses on its wings.
    const bool uses_wings = now_.is_on_wings() || now_.is_quadplane();
    const std::optional<double> height = now_.is_rover() ? std::nullopt : go.height_m;
    if (height || uses_wings) {
      const auto sound = check_height(height.value_or(status_.height_m.value_or(0)), uses_wings);
      if (!sound) return fail(sound.error());
    }
    return towards({sending(reposition(go.place, height))}, is_at_place(go.place, height),
                   guided());
  }

  Result<Procedure> operator()(const ChangeHeight& change) const {
    const double height = change.height_m;
    if (now_.is_rover()) return cannot("a rover cannot change its height");
    if (auto ready = check_under_way(); !ready) return fail(ready.error());
    if (auto sound = check_height(height, now_.is_on_wings()); !sound) return fail(sound.error());
    // Wings keep the circle that they have, which a new target at the vehicle would move.
    const bool keeps_target = now_.is_px4() && now_.is_on_wings() && status_.mode == "HOLD";
    const Command here = reposition(keeps_target ? std::nullopt : status_.coordinates(), height);
    Send send = sending(here);
    if (status_.firmware == Firmware::plane && status_.mode == "GUIDED") {
      send = sending(Command::of(msg::MavCmd::do_change_altitude, {height}));
      if (now_.is_on_wings() || now_.hovers_when_guided) send.otherwise = here;
    } else if (would_leave_hover()) {
      return cannot_hover();
    }
    return towards({send}, is_at_height(height), guided());
  }

  Result<Procedure> operator()(const ChangeSpeed& change) const {
    if (!(change.speed_m_s > 0 && change.speed_m_s <= fastest_speed_m_s)) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("give a speed above 0 and up to {} m/s", fastest_speed_m_s));
    }
    if (auto ready = check_under_way(); !ready) return fail(ready.error());
    if (now_.is_quadplane() && !now_.is_on_wings()) {
      return cannot("a quadplane takes a speed only in flight on its wings");
    }
    std::vector<Step> start;
    // ArduCopter forgets its speed with its first target after a takeoff or a stop, and these modes
    // take no speed. So it first gets a target where it is.
    const bool waits =
        status_.firmware == Firmware::copter && status_.mode == "GUIDED" && now_.is_at_rest();
    const bool is_held = !now_.is_px4() && status_.mode == holding_mode();
    if (waits || is_held) start.emplace_back(sending(reposition({}, {})));
    const double kind = now_.is_on_wings() ? 0 : 1;
    Send send = sending(Command::of(msg::MavCmd::do_change_speed, {kind, change.speed_m_s}));
    send.needs_ack = true;
    if (status_.firmware == Firmware::plane) {
      send.advice =
          "a plane takes a speed in GUIDED and AUTO, between AIRSPEED_MIN and AIRSPEED_MAX";
    }
    start.emplace_back(std::move(send));
    return towards(std::move(start), is_at_speed(change.speed_m_s),
                   waits || is_held ? guided() : Modes{});
  }

  Result<Procedure> operator()(const Hold& /*hold*/) const {
    if (!status_.armed) return not_now("it is disarmed");
    if (is_arduplane_on_ground()) return not_now("it is on the ground; command disarm stops it");
    if (now_.is_on_wings() && status_.in_air == true && status_.height_m &&
        *status_.height_m < least_height_on_wings_m && !force_) {
      const Command climb_away = reposition(ahead(status_), least_height_on_wings_m);
      return towards({sending(climb_away)}, is_at_height(least_height_on_wings_m), guided());
    }
    if (now_.is_px4()) return watching({sending(reposition({}, {}))}, {is_holding(), {"HOLD"}});
    if (!now_.is_quadplane() || now_.is_on_wings()) {
      return watching({SetMode{holding_mode()}}, {is_holding(), {holding_mode()}});
    }
    if (status_.mode == "GUIDED" && status_.height_m && !now_.hovers_when_guided) {
      const Command level_off = Command::of(msg::MavCmd::do_change_altitude, {*status_.height_m});
      return watching({sending(level_off)}, {is_holding(), guided()});
    }
    if (would_leave_hover()) return cannot_hover();
    return watching({sending(reposition({}, {}))}, {is_holding(), guided()});
  }

  Result<Procedure> operator()(const FlyMission& /*fly*/) const {
    const bool is_parked = !status_.armed || status_.in_air == false;
    const bool may_have_none = status_.mission_state == msg::MissionState::no_mission;
    // PX4 takes off by itself if its mission does not.
    const bool needs_takeoff = is_parked && !now_.is_rover() && !now_.is_px4();
    Procedure procedure;
    // In the air, the start does not wait for a long mission to be read.
    (is_parked || may_have_none ? procedure.start : procedure.finish)
        .emplace_back(ReadMission{needs_takeoff});
    for (Step& step : arming(is_parked && now_.is_quadplane()))
      procedure.start.push_back(std::move(step));
    // PX4 also calls its mission complete after any takeoff.
    const bool is_at_end = status_.mission_state == msg::MissionState::complete &&
                           status_.mission_item == status_.mission_last_item;
    const bool px4_resumes = now_.is_px4() && !is_at_end;
    procedure.start.emplace_back(
        sending(Command::of(msg::MavCmd::mission_start, {px4_resumes ? -1.0 : 0.0, 0})));
    procedure.start.emplace_back(Await{has_begun_mission(), {now_.is_px4() ? "MISSION" : "AUTO"}});
    procedure.finish.emplace_back(Await{has_finished_mission(), {}, false});
    return procedure;
  }

  Result<Procedure> operator()(const ReturnHome& /*home*/) const {
    if (!status_.armed) return not_now("it is disarmed");
    if (now_.is_px4()) return watching({SetMode{"RETURN"}}, {is_back_home(), {"RETURN"}, false});
    if (is_arduplane_on_ground()) return not_now("it is on the ground; command disarm stops it");
    // In RTL, a quadplane would circle over home.
    if (now_.is_quadplane()) return watching({SetMode{"QRTL"}}, {is_back_home(), {"QRTL"}, false});
    const Modes modes = now_.is_plane() ? Modes{"RTL", "AUTO"} : Modes{"RTL"};
    return watching({SetMode{"RTL"}}, {is_back_home(), modes, now_.is_rover()});
  }

  Result<Procedure> operator()(const Land& /*land*/) const {
    if (now_.is_rover()) return cannot("a rover cannot land; hold stops it");
    if (!status_.armed || is_arduplane_on_ground())
      return Procedure{{Await{is_down_already(), {}, false}}};
    if (now_.is_quadplane()) return watching({SetMode{"QLAND"}}, {has_landed(), {"QLAND"}, false});
    if (status_.firmware != Firmware::plane)
      return watching({SetMode{"LAND"}}, {has_landed(), {"LAND"}, false});
    Send send = sending(Command::of(msg::MavCmd::do_land_start));
    send.otherwise = SetMode{"AUTOLAND"};
    send.advice = "this plane lands only by a mission that has a DO_LAND_START";
    const Modes modes{"AUTO", "AUTOLAND"};
    // The command would begin the landing anew.
    if (now_.is_landing && std::ranges::count(modes, status_.mode) > 0)
      return watching({Await{is_in_mode(modes), modes, false}}, {has_landed(), modes, false});
    return Procedure{{send, Await{is_in_mode(modes), modes, false}},
                     {Await{has_landed(), modes, false}}};
  }

 private:
  static Procedure watching(std::vector<Step> start, Await end) {
    return {std::move(start), {std::move(end)}};
  }

  static Procedure towards(std::vector<Step> start, const Goal& goal, const Modes& modes) {
    start.emplace_back(Await{makes_for(goal), modes});
    return watching(std::move(start), {goal, modes});
  }

  static Goal is_down_already() {
    return [landed = has_landed()](const Situation& now) {
      Assessment seen = landed(now);
      if (seen.state != Assessment::State::met) return seen;
      return met(now.status.armed ? "is on the ground, and still armed"
                                  : "is on the ground, and disarmed");
    };
  }

  static Goal is_in_mode(const Modes& modes, bool climbs_first = false) {
    return [modes, climbs_first](const Situation& now) {
      const std::string words = "is in mode " + now.status.mode;
      return std::ranges::count(modes, now.status.mode) > 0
                 ? met(words)
                 : under_way(words, {}, climbs_first && now.status.climb_m_s > least_climb_m_s);
    };
  }

  static std::optional<Coordinates> ahead(const VehicleStatus& status) {
    const std::optional<Coordinates> here = status.coordinates();
    if (!here) return std::nullopt;
    return offset_by(*here, *status.north_m_s * straight_climb_s,
                     *status.east_m_s * straight_climb_s);
  }

  bool is_arduplane_on_ground() const {
    return status_.firmware == Firmware::plane && status_.in_air == false;
  }

  Modes guided() const { return {now_.is_px4() ? "HOLD" : "GUIDED"}; }

  // In LOITER, a copter follows the pilot's throttle, which is usually closed while a program
  // flies.
  std::string_view holding_mode() const {
    if (status_.firmware == Firmware::copter) return "BRAKE";
    return status_.firmware == Firmware::plane ? "LOITER" : "HOLD";
  }

  // Some modes refuse to arm, and others would set off at once.
  std::vector<Step> arming(bool is_to_be_guided = false) const {
    static constexpr std::string_view waiting_modes[] = {
        "MANUAL",  "ACRO", "STABILIZE",     "STABILIZED", "ALT_HOLD", "ALTITUDE", "POSITION",
        "POSHOLD", "HOLD", "FLY_BY_WIRE_A", "QSTABILIZE", "QHOVER",   "QLOITER"};
    const bool can_be_guided = status_.firmware == Firmware::copter || now_.is_quadplane();
    const bool waits = std::ranges::count(waiting_modes, status_.mode) > 0 ||
                       (status_.firmware == Firmware::copter && status_.mode == "LOITER");
    std::string_view mode = can_be_guided ? "GUIDED" : "HOLD";
    if (now_.is_plane() && !now_.is_px4()) mode = "FLY_BY_WIRE_A";

    std::vector<Step> steps;
    const bool must_change =
        (is_to_be_guided && can_be_guided) || (!status_.armed && (!waits || now_.is_rover()));
    if (must_change && status_.mode != mode) steps.emplace_back(SetMode{mode});
    if (is_left_in_landing()) steps.emplace_back(SetMissionItem{1});
    if (!status_.armed) steps.emplace_back(Arm{});
    return steps;
  }

  // After a mission's landing, ArduPlane stays at that item, and will not arm there.
  bool is_left_in_landing() const {
    return status_.firmware == Firmware::plane && !status_.armed && status_.mission_item > 1 &&
           (status_.mode == "AUTO" || status_.mission_item == status_.mission_last_item);
  }

  Result<> check_under_way() const {
    if (now_.is_rover())
      return status_.armed ? Result<>() : not_now("it is disarmed; arm it first");
    if (!status_.armed || status_.in_air == false)
      return not_now("it is on the ground; take off first");
    return {};
  }

  // The command is checked too, but a takeoff must be refused before the vehicle is armed.
  Result<> check_height(double height_m, bool is_on_wings) const {
    if (!std::isfinite(height_m))
      return fail(ErrorCode::invalid_argument, "the height is not a number");
    if (force_) return {};
    if (height_m > status_.height_m.value_or(0) + target_bounds::rise) {
      return not_now(
          fmt::format("{:g} m is implausibly high; --force flies it all the same", height_m));
    }
    if (is_on_wings && height_m < least_height_on_wings_m) {
      return not_now(
          fmt::format("it would fly on its wings only {:.0f} m above home; give a height of {} m "
                      "or more, or --force",
                      height_m, least_height_on_wings_m));
    }
    if (height_m > 0 || height_m >= status_.height_m.value_or(0)) return {};
    return not_now(fmt::format(
        "{:g} m is not above home; use land, or --force where the ground is lower", height_m));
  }

  bool would_leave_hover() const {
    return now_.is_quadplane() && !now_.is_on_wings() && !now_.hovers_when_guided;
  }

  static tl::unexpected<Error> cannot_hover() {
    return cannot(
        "this quadplane would change to its wings, as its Q_GUIDED_MODE is 0; set that to 1, or "
        "hover in mode QLOITER with the pilot's throttle centred");
  }

  const Situation& now_;
  const VehicleStatus& status_;
  bool force_;
};

}  // namespace

bool leads_to_mode(const Procedure& procedure, std::string_view mode) {
  const auto leads_there = [&](const Step& step) {
    const auto* change = std::get_if<SetMode>(&step);
    const auto* wait = std::get_if<Await>(&step);
    return (change != nullptr && change->name == mode) ||
           (wait != nullptr && std::ranges::count(wait->modes, mode) > 0);
  };
  return std::ranges::any_of(procedure.start, leads_there) ||
         std::ranges::any_of(procedure.finish, leads_there);
}

bool begins_with_takeoff(const MissionItems& mission, int current) {
  const auto takes_off_from = [&](std::ptrdiff_t index) {
    const auto first = std::find_if(mission.begin() + std::min(index, std::ssize(mission)),
                                    mission.end(), [](const MissionItem& item) {
                                      return item.command <= msg::MavCmd::nav_last &&
                                             item.command != msg::MavCmd::nav_delay;
                                    });
    return first != mission.end() && is_takeoff(first->command);
  };
  return takes_off_from(1) || takes_off_from(std::max(current, 1));
}

bool needs_full_status(const Manoeuvre& manoeuvre, Firmware firmware) {
  const bool is_mode_change =
      std::holds_alternative<Hold>(manoeuvre) || std::holds_alternative<Land>(manoeuvre) ||
      std::holds_alternative<ReturnHome>(manoeuvre) || std::holds_alternative<Arm>(manoeuvre);
  // Only its state shows whether ArduPlane flies a plane or a quadplane.
  return !is_mode_change || firmware == Firmware::plane;
}

std::optional<std::string_view> hover_parameter(const Manoeuvre& manoeuvre, const Situation& now) {
  const bool stays =
      std::holds_alternative<Hold>(manoeuvre) || std::holds_alternative<ChangeHeight>(manoeuvre);
  if (stays && now.is_quadplane() && !now.is_on_wings()) return "Q_GUIDED_MODE";
  return std::nullopt;
}

Result<Procedure> plan_procedure(const Manoeuvre& manoeuvre, const Situation& now, bool force) {
  using enum Firmware;
  const Firmware firmware = now.status.firmware;
  const bool is_known =
      firmware == px4 || firmware == copter || firmware == plane || firmware == rover;
  if (!is_known || now.status.kind == VehicleKind::unknown ||
      now.status.kind == VehicleKind::submarine) {
    return cannot(
        "only ArduPilot's and PX4's copters, planes, VTOLs and rovers can be flown so; command "
        "sends this vehicle any MAV_CMD");
  }
  return std::visit(ProcedurePlanner(now, force), manoeuvre);
}

}  // namespace mavloom::autopilot
