#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude_quaternion.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/named_value_float.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/report/flight_data.hpp"
#include "mavloom/wire/pack.hpp"
#include "report/plotted_log.hpp"
#include "report/short_flight.hpp"

namespace mavloom::reports {
namespace {

using nlohmann::json;
using test::PlottedLog;
using testing::HasSubstr;

// ATT and two IMUs have five records, from 1 to 5 s. BAT has records at 1.9, 2.6 and 4.4 s.
PlottedLog five_seconds() {
  std::string bytes;
  log::DataflashWriter out(bytes);
  const auto att = *out.define({"ATT", "Qfff", "TimeUS,DesRoll,Roll,Yaw", "sddh", "F000"});
  const auto imu = *out.define({"IMU", "QBf", "TimeUS,I,GyrX", "s#E", "F-0"});
  const auto bat = *out.define({"BAT", "Qffh", "TimeUS,Volt,Curr,Temp", "svAO", "F00B"});
  const auto text = *out.define({"MSG", "QZ", "TimeUS,Message"});
  for (int s = 1; s <= 5; ++s) {
    const int us = s * 1'000'000;
    EXPECT_TRUE(out.write(att, {us, 10 * s, s * s, s == 3 ? std::nan("") : 350.0}));
    for (const int i : {1, 0}) EXPECT_TRUE(out.write(imu, {us, i, 100 * i + s}));
    if (s == 1) {
      EXPECT_TRUE(out.write(bat, {1'900'000, 12, 2, 2500}));
    }
    if (s == 2) {
      EXPECT_TRUE(out.write(bat, {2'600'000, 11, 3, 2600}));
    }
    if (s == 4) {
      EXPECT_TRUE(out.write(bat, {4'400'000, 10, 4, 2700}));
    }
  }
  EXPECT_TRUE(out.write(text, {5'000'000, "Landed"}));
  return PlottedLog(bytes);
}

void expect_each_field_is_writable(PlottedLog& plotted, std::size_t field_count) {
  std::set<std::string> expressions;
  for (const json& stream : plotted.streams()) {
    for (const json& field : stream["fields"]) {
      const std::string expression = field["expression"];
      expressions.insert(expression);
      EXPECT_EQ(plotted.curve(expression)["count"], stream["count"]) << expression;
      EXPECT_EQ(plotted.curve(expression)["fields"], json::array({field["name"]})) << expression;
    }
  }
  EXPECT_GE(expressions.size(), field_count);
}

TEST(Expression, ADifferenceHasTheRecordsOfItsFirstField) {
  PlottedLog plotted = five_seconds();
  const json curve = plotted.curve("ATT.DesRoll - ATT.Roll + 0 * IMU.GyrX");
  EXPECT_EQ(curve["values"], json({9, 16, 21, 24, 25}));
  EXPECT_EQ(curve["offsets"], plotted.curve("ATT.Roll")["offsets"]);
  EXPECT_EQ(curve["message"], "ATT");
  EXPECT_EQ(curve["fields"], json({"DesRoll", "Roll"}));
  EXPECT_EQ(plotted.curve("2 * (BAT.Volt - ATT.Roll)")["times"], json({1.9, 2.6, 4.4}));
}

TEST(Expression, OperatorsAndFunctionsGiveTheUsualValues) {
  PlottedLog plotted = five_seconds();
  // ATT.Roll is 4 at the second record.
  for (const auto& [expression, value] : std::initializer_list<std::pair<const char*, double>>{
           {"1 + 2 * ATT.Roll", 9},
           {"10 - ATT.Roll - 1", 5},
           {"16 / ATT.Roll / 2", 2},
           {"-ATT.Roll ^ 2", -16},
           {"2 ^ ATT.Roll ^ .5", 4},
           {"ATT.Roll ** -1", 0.25},
           {"-ATT.Roll % 3", 2},
           {"ATT.Roll * 2.5e-1 + 0x1e-1", 30},
           {"ATT.Roll + 1 >= 5", 1},
           {"(ATT.Roll != 4) + (ATT.Roll = 4) * 2", 2},
           {"sqrt(abs(-ATT.Roll))", 2},
           {"min(7, ATT.Roll, 5) + max(ATT.Roll, 1, 6)", 10},
           {"hypot(3, ATT.Roll, 12)", 13},
           {"deg(atan2(ATT.Roll, -4))", 135},
           {"sin(rad(ATT.Roll + 26)) + cos(pi)", -0.5},
           {"tan(asin(ATT.Roll / 5)) * 3 + acos(1)", 4},
           {"log10(250 * ATT.Roll)", 3},
           {"wrap180(ATT.Yaw)", -10},
           {"wrap360(-ATT.Roll)", 356}}) {
    EXPECT_NEAR(plotted.curve(expression)["values"].at(1).get<double>(), value, 1e-8) << expression;
  }
}

TEST(Expression, AnotherStreamGivesItsNearestRecordAndNothingOutsideItsRecords) {
  EXPECT_EQ(five_seconds().values("ATT.Roll * 0 + BAT.Volt"), json({nullptr, 12, 11, 10, nullptr}));
}

TEST(Expression, AMissingReadingStaysMissing) {
  PlottedLog plotted = five_seconds();
  for (const char* expression :
       {"max(ATT.Yaw, 1)", "ATT.Yaw ^ 0", "ATT.Yaw > 1", "smooth(ATT.Yaw, 9)", "deriv(ATT.Yaw)",
        "1 / (1 / (ATT.Roll - 9))"}) {
    const json values = plotted.values(expression);
    EXPECT_TRUE(values.at(2).is_null()) << expression;
    EXPECT_TRUE(values.at(1).is_number()) << expression;
  }
}

TEST(Expression, DerivativeAndSmoothingUseTheirOwnRecords) {
  PlottedLog plotted = five_seconds();
  EXPECT_EQ(plotted.values("deriv(ATT.Roll)"), json({3, 4, 6, 8, 9}));
  EXPECT_EQ(plotted.values("smooth(ATT.DesRoll + 1, 1 + 1)"), json({16, 21, 31, 41, 46}));
  EXPECT_EQ(plotted.values("0 * BAT.Volt + deriv(ATT.Roll)"), json({4, 6, 8}));
  EXPECT_EQ(plotted.values("deriv(smooth(ATT.DesRoll, 2)) - deriv(IMU.GyrX)"),
            json({4, 6.5, 9, 6.5, 4}));
}

TEST(Expression, NothingReachesAcrossAGap) {
  std::string bytes;
  log::DataflashWriter out(bytes);
  const auto steady = *out.define({"A", "Qf", "TimeUS,V"});
  const auto broken = *out.define({"B", "Qf", "TimeUS,V"});
  for (int step = 0; step < 30; ++step) {
    EXPECT_TRUE(out.write(steady, {1'000'000 + step * 100'000, step == 0 ? 1e30 : 1}));
    if (step / 10 != 1) {
      EXPECT_TRUE(out.write(broken, {1'000'000 + step * 100'000, step / 10}));
    }
  }
  PlottedLog plotted(bytes);
  const json sampled = plotted.values("A.V * B.V");
  for (int step = 0; step < 30; ++step) EXPECT_EQ(sampled.at(step).is_null(), step / 10 == 1);
  for (const json& slope : plotted.values("deriv(B.V)")) EXPECT_TRUE(slope.is_null() || slope == 0);
  EXPECT_EQ(plotted.values("smooth(B.V, 100)"), plotted.values("B.V"));
  EXPECT_EQ(plotted.values("smooth(A.V, 0.5)").at(3), 1) << "A wild value must leave no trace.";
}

TEST(Expression, HasAUnitOnlyWhereItIsCertain) {
  PlottedLog plotted = five_seconds();
  for (const auto& [expression, unit] : std::initializer_list<std::pair<const char*, const char*>>{
           {"BAT.Temp", "degC"},
           {"BAT.Temp + 273.15", ""},
           {"ATT.DesRoll - ATT.Yaw", "deg"},
           {"max(abs(ATT.Roll) - 5, 0)", "deg"},
           {"ATT.Roll - IMU.GyrX", ""},
           {"ATT.Roll * 100", ""},
           {"BAT.Volt * BAT.Curr", "W"},
           {"deg(IMU.GyrX) - deriv(smooth(ATT.Roll))", "deg/s"},
           {"deriv(deriv(ATT.Roll))", "deg/s^2"},
           {"deg(ATT.Roll)", ""},
           {"deg(atan2(BAT.Volt, 1))", "deg"},
           {"ATT.Roll > 1", ""}}) {
    EXPECT_EQ(plotted.curve(expression)["unit"], unit) << expression;
  }
}

TEST(Expression, TakesWhatPeopleTypeAndPaste) {
  PlottedLog plotted = five_seconds();
  EXPECT_EQ(plotted.values("IMU.GyrX"), json({1, 2, 3, 4, 5}));
  for (const char* expression :
       {"imu[1].gyrx", "\uFEFF IMU[ 1 ].GyrX\u00A0\u2212\u202F0\n", "\u201CIMU\u201D[1].'GyrX'",
        "ABS (IMU.GyrX \u00D7 1\u00B2 + 100)", "degrees(radians(IMU[1].GyrX))"}) {
    EXPECT_EQ(plotted.values(expression), json({101, 102, 103, 104, 105})) << expression;
  }
}

TEST(Expression, AnErrorSaysWhereAndWhy) {
  PlottedLog plotted = five_seconds();
  for (const auto& [expression, error] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "1: a field, a signal or a number is missing at the end"},
           {"1 \u2212 ATT.Rlol", "5: ATT has no field Rlol; did you mean ATT.Roll?"},
           {"AT.Roll", "1: there is no field or signal AT.Roll; did you mean ATT.Roll?"},
           {"desroll", "1: there is no field or signal desroll; did you mean ATT.DesRoll?"},
           {"weather", "1: there is no field or signal weather"},
           {"IMU[2].GyrX", "1: the log has no IMU[2], but it has IMU[0], IMU[1]"},
           {"BAT", "1: BAT is a message; name one of its fields, such as BAT.Volt"},
           {"ATTT", "1: there is no field or signal ATTT; did you mean ATT?"},
           {"MSG.Message", "1: MSG.Message is text, and not a number"},
           {"sqr(ATT.Roll)", "1: there is no function sqr; did you mean sqrt?"},
           {"atan2(ATT.Roll)", "1: atan2 takes 2 arguments"},
           {"roll(ATT.Roll)", "6: ATT.Roll is not a quaternion, which is an array of four"},
           {"roll(1)", "1: roll takes the name of a quaternion, or its w, x, y and z"},
           {"smooth(ATT.Roll, ATT.Yaw)", "1: the seconds of smooth must be a number above 0"},
           {"ATT.Roll + deriv(2)", "12: deriv needs a field or a signal, and not a number"},
           {"(ATT.Roll", "10: ')' is missing at the end"},
           {"ATT.Roll)", "9: this ')' closes no '('"},
           {"ATT.Roll ATT.Yaw", "10: expected an operator, but found 'ATT'"},
           {"ATT.Roll;\x1b", "9: expected an operator, but found ';'"},
           {"ATT.\x1b", "5: expected a name, but found '\\x1b'"},
           {"ATT.\"Roll", "5: this quote is never closed"},
           {"ATT.Roll * 1e999", "12: '1e999' is not a number"},
           {"ATT.Roll + 1 / 0", "14: this gives no finite number"},
           {"1 < ATT.Roll < 3", "14: comparisons cannot be chained; write (a < b) * (b < c)"},
           {"1 + 2", "1: an expression needs a field or a signal to give it its times"}}) {
    EXPECT_EQ(plotted.refusal(expression), std::string("at character ") + error);
  }
}

TEST(Expression, LengthAndNestingHaveLimits) {
  PlottedLog plotted = five_seconds();
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "ATT.Roll" + std::string(depth, ')');
  };
  EXPECT_EQ(plotted.curve(nested(32))["count"], 5);
  EXPECT_THAT(plotted.refusal(nested(33)), HasSubstr("nested at most 32 deep"));
  EXPECT_THAT(plotted.refusal(std::string(1000, '-')), HasSubstr("nested at most 32 deep"));
  std::string sum = "ATT.Roll";
  while (sum.size() < 2000) sum += "+1";
  EXPECT_EQ(plotted.values(sum).at(0), 997);
  EXPECT_THAT(plotted.refusal(sum + ' '), HasSubstr("at most 2000 characters"));
}

TEST(Expression, NamesSignalsWithOrWithoutAFlight) {
  PlottedLog plotted(test::short_flight_log());
  const json curve = plotted.curve("Vibration[0] - VIBE.VibeX");
  EXPECT_GT(curve["count"], 100);
  for (const json& value : curve["values"]) EXPECT_EQ(value, 0);
  EXPECT_EQ(plotted.curve("vibration")["unit"], "m/s^2");
  EXPECT_EQ(plotted.curve("vibration", {{"flight", "0"}}), plotted.curve("vibration"));
  EXPECT_THAT(plotted.refusal("vibraton"), HasSubstr("did you mean vibration?"));
}

TEST(Expression, EveryOddNameOfADataflashLogIsWritable) {
  std::string bytes;
  log::DataflashWriter out(bytes);
  const auto odd = *out.define({"ODDS", "Qffffff", "TimeUS,a_b,x,y,X,qqq,mmm"});
  const auto first = *out.define({"TWO", "Qf", "TimeUS,V"});
  const auto second = *out.define({"TWo", "QBf", "TimeUS,N,V"});
  EXPECT_TRUE(out.write(odd, {1'000'000, 1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(out.write(first, {1'000'000, 7}));
  EXPECT_TRUE(out.write(second, {1'000'000, 0, 8}));
  PlottedLog cases(bytes);
  EXPECT_THAT(cases.refusal("two.V"), HasSubstr("two.V could be TWO.V or TWo.V"));

  // The writer refuses such names, but a script on an autopilot may log them.
  for (const auto& [plain, strange] : {std::pair<std::string, std::string>("TWo", "TWO"),
                                       {"ODDS", "3D-A"},
                                       {"a_b,x,y,X,qqq,mmm", "a b,x,y,X,q\"\\,[.]"}})
    bytes.replace(bytes.find(plain), plain.size(), strange);
  PlottedLog plotted(bytes);
  expect_each_field_is_writable(plotted, 12);
  EXPECT_EQ(plotted.values(R"("3D-A".x * 100 + "3D-A".y * 10 + "3D-A".X)"), json::array({234}));
  EXPECT_EQ(plotted.values(R"("3D-A"."q\"\\" + "3D-A"."a\x20b")"), json::array({6}));
  EXPECT_EQ(plotted.values("TWO.V * 10 + TWO#2.V"), json::array({78}));
}

TEST(Expression, AUlogHasInstancesNestedFieldsAndQuaternions) {
  std::string bytes;
  log::UlogWriter out(bytes, 0);
  EXPECT_TRUE(out.define("report", "int32_t rpm;"));
  EXPECT_TRUE(out.define("state", "uint64_t timestamp;float[4] q;report[2] esc;float a;float b;"));
  const auto first = *out.subscribe("state");
  const auto second = *out.subscribe("state", 1);
  // This is a roll of 10, a pitch of 20 and a yaw of 30 degrees, at twice the unit length.
  EXPECT_TRUE(
      out.write(first, {1'000'000, 1.9030970, 0.0762692, 0.3786157, 0.4785967, 1, 2, 5, 6}));
  EXPECT_TRUE(out.write(second, {1'000'000, 0, 0, 0, 0, 3, 4, 7, 8}));
  bytes.replace(bytes.find("float b;"), 7, "float a");
  PlottedLog plotted(bytes);
  expect_each_field_is_writable(plotted, 18);
  EXPECT_EQ(plotted.values("state.a * 10 + state.a#2"), json::array({56}));
  EXPECT_EQ(plotted.values("state.esc[1].rpm * 10 + state[1].esc[0].rpm"), json::array({23}));
  EXPECT_NEAR(plotted.values("roll(state.q)").at(0).get<double>(), 10, 1e-4);
  EXPECT_NEAR(plotted.values("pitch(state.q)").at(0).get<double>(), 20, 1e-4);
  EXPECT_NEAR(
      plotted.values("yaw(state.q[0], state.q[1], state.q[2], state.q[3])").at(0).get<double>(), 30,
      1e-4);
  for (const char* angle : {"roll", "pitch", "yaw"})
    EXPECT_EQ(plotted.values(angle + std::string("(state[1].q)")), json::array({nullptr})) << angle;
  EXPECT_THAT(plotted.refusal("state.q"), HasSubstr("is an array; choose an element"));
  EXPECT_THAT(plotted.refusal("roll(stat.q)"), HasSubstr("did you mean state[0].q?"));
}

TEST(Expression, ABareNameInATlogIsNeverAnotherVehicles) {
  std::string bytes;
  std::int64_t us = 1'700'000'000'000'000;
  const auto add = [&](wire::Address sender, const auto& message) {
    log::append_tlog_record(bytes, wire::pack({sender}, message).frame(),
                            WallTime(std::chrono::microseconds(us += 1000)));
  };
  const msg::Heartbeat vehicle{.type = msg::MavType::quadrotor,
                               .autopilot = msg::MavAutopilot::ardupilotmega};
  for (int round = 0; round < 3; ++round) {
    add({1, 0}, msg::Heartbeat{.type = msg::MavType::gcs, .autopilot = msg::MavAutopilot::invalid});
    add({1, 1}, vehicle);
    add({2, 1}, vehicle);
    add({1, 1}, msg::NamedValueFloat{.name = "a b", .value = 1});
    add({1, 1}, msg::NamedValueFloat{.name = "gain", .value = 2});
    add({1, 1}, msg::AttitudeQuaternion{.q1 = 1, .q4 = 1});
    add({2, 1}, msg::SysStatus{.load = 5});
    add({51, 68}, msg::RadioStatus{.rssi = 9});
  }
  PlottedLog plotted(bytes);
  expect_each_field_is_writable(plotted, 40);
  EXPECT_EQ(plotted.values("HEARTBEAT.type").at(0), 2);
  EXPECT_EQ(plotted.values("HEARTBEAT@1/0.type/2").at(0), 3);
  EXPECT_EQ(plotted.values("RADIO_STATUS.rssi").at(0), 9);
  EXPECT_EQ(plotted.values("NAMED_VALUE_FLOAT[gain].value").at(0), 2);
  EXPECT_EQ(plotted.values("NAMED_VALUE_FLOAT[\"a b\"].value").at(0), 1);
  EXPECT_EQ(plotted.values("yaw(ATTITUDE_QUATERNION.q)").at(0), 90);
  EXPECT_THAT(plotted.refusal("SYS_STATUS.load"), HasSubstr("but it has SYS_STATUS@2/1"));
}

}  // namespace
}  // namespace mavloom::reports
