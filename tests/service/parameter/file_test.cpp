#include "mavloom/service/parameter/file.hpp"

#include <gmock/gmock.h>

#include "mavloom/node/files.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

std::string parameters_in(std::string_view bytes, std::optional<std::uint8_t> component = 1) {
  const auto file = parse_parameters(bytes, "f", component);
  return file ? to_mission_planner_text(file->parameters) : file.error().message;
}

TEST(ParameterFiles, EveryOneOfTheCorpusIsReadAndWrittenBack) {
  SKIP_WITHOUT_SHARED();
  const std::tuple<const char*, std::size_t, const char*> files[] = {
      {"mp-copter45-full.param", 1107, "ACRO_RP_EXPO,0.3\n"},
      {"mavproxy-quadplane.parm", 910, "ADSB_EMIT_TYPE,14\n"},
      {"qgc-px4-17.params", 731, "BAT_A_PER_V,15.39103\n"},
      {"sub-comma-style.params", 830, "ACRO_EXPO,0.30000001192092896\n"},
      {"configurator-inline-comments.param", 12, "BATT_ARM_VOLT,14.7\n"},
      {"defaults-readonly.parm", 17, "DID_OPTIONS,5\n"},
      {"sitl-hex-values.parm", 13, "SIM_CAN_SRV_MSK,4095\n"}};
  for (const auto& [name, count, sample] : files) {
    const auto file = node::read_parameter_file(test::shared_path("corpus/params/") + name);
    ASSERT_TRUE(file) << file.error().message;
    EXPECT_EQ(file->parameters.size(), count) << name;
    EXPECT_EQ(file->notes.size(), count == 731 ? 1 : 0);  // It holds two other components.
    const std::string text = to_mission_planner_text(file->parameters);
    EXPECT_NE(text.find(sample), std::string::npos) << name;
    EXPECT_TRUE(compare(file->parameters, parse_parameters(text, name)->parameters).empty());
    EXPECT_EQ(parse_parameters(to_qgroundcontrol_text(file->parameters, {1, 1}), name)->parameters,
              file->parameters);
  }
}

TEST(ParameterFiles, ALongWholeNumberKeepsItsDigits) {
  EXPECT_EQ(parameters_in("UID,488888888888888881\n"), "UID,488888888888888881\n");
}

TEST(ParameterFiles, ANameOfTwoWordsIsReadBackFromBothFormats) {
  const std::string dump = "CONFIG ID,2\nMODE,1\n";
  EXPECT_EQ(parameters_in(dump), dump);
  EXPECT_EQ(parameters_in(to_qgroundcontrol_text(parse_parameters(dump, "f")->parameters, {1, 1})),
            dump);
}

TEST(ParameterFiles, OrdinaryVariantsGiveTheSameValues) {
  for (const std::string_view text : {
           "\xEF\xBB\xBFRTL_ALT,1500\r\nP_GAIN,-0.25\r\n",
           "\"RTL_ALT   1500\"\nP_GAIN  -0.25,\n",
           "RTL_ALT;1500\nP_GAIN;-0,25\n;;\n",
           "sep=;\nName;Value\n\nRTL_ALT;1500;\nP_GAIN; -0,25 ;\n",
           "My copter, March\n\nRTL_ALT 1500\nP_GAIN\t-0,25",
           "Export 2024\nNAME,VALUE\n\"RTL_ALT\",\"1500\"\n\"P_GAIN\",\"-0,25\"\n",
           "RTL_ALT , 0x5DC # high, 2\rP_GAIN,\u22122.5E-01 @READONLY\r",
           "RTL_ALT\u00A01500\n\uFEFFP_GAIN,-0.25\u200B\n",
           "1;1;RTL_ALT;1500;6\n1;1;P_GAIN;-0,250000000000000000;9\n1;100;RTL_ALT;2;6\n",
           "RTL_ALT,1500\nP_GAIN,-0.25\nTotal,1499.75\n",
           "RTL_ALT,1\nP_GAIN,-.25\nRTL_ALT,1500.000000\n",
       }) {
    EXPECT_EQ(parameters_in(text), "RTL_ALT,1500\nP_GAIN,-0.25\n") << text;
  }
  EXPECT_EQ(parameters_in("A_B;1,500\n"), "A_B,1.5\n");
  EXPECT_EQ(parameters_in("1 1 A 1 6\n1 100 B 2 6\n", 100), "B,2\n");
  EXPECT_EQ(parameters_in("1 1 A 1 6\n1 100 A 2 6\n", std::nullopt), "A,1\n100/A,2\n");
}

TEST(ParameterFiles, EveryFormOfArduPilotsAndMavproxysIsRead) {
  for (const std::string_view text : {
           "A=1\nB_B=0.5\n",
           "A = 1\nB_B\t=\t0.5 @READONLY\n",
           "A,,1\n, B_B , 0.5\n",
           "A 1 // one; or, two\nB_B 0.5 half of it\n",
           "; Mine\nA,1 ; one\n;C_C 3\n; D_D,4\nB_B=0.500 ; half\n",
           ";A;1\n;B_B;0,5\n",
           "A        1\nB_B      0.500000\n_HASH_CHECK      123456789\n",
           "# MAV ID  COMPONENT ID  PARAM NAME  VALUE (FLOAT)\n1\t1\tA\t1\n1\t1\tB_B\t0.5\n",
       }) {
    EXPECT_EQ(parameters_in(text), "A,1\nB_B,0.5\n") << text;
  }
}

TEST(ParameterFiles, ANulIsHarmlessInACommentOnly) {
  using namespace std::string_literals;
  const std::string heading = "# Onboard parameters for Vehicle 1\n# Git Revision: 12ab\0\n"s;
  EXPECT_EQ(parameters_in(heading + "1\t1\tA\t1\t6\n"), "A,1\n");
  EXPECT_THAT(parameters_in(heading + "1\t1\tA\0B\t1\t6\n"s), testing::HasSubstr("it is binary"));
}

TEST(ParameterFiles, MissionPlannersInfinityIsANumber) {
  EXPECT_EQ(parameters_in("A_A,Infinity\nB_B,-Infinity\n"), "A_A,inf\nB_B,-inf\n");
}

TEST(ParameterFiles, RowsThatTheStationsPassOverAreSkipped) {
  const std::pair<std::string, const char*> cases[] = {
      {"define SERIAL_BAUD 57600", "define: 'SERIAL_BAUD' is not a number"},
      {"1\t1\tC_C\t3\t0.5", "the type '0.5' is not a whole number from 1 to 10"},
      {"1\t1\tC_C\t3", "expected system, component, name, value and type"},
      {"1\t1\t\t3\t9", "expected system, component, name, value and type"}};
  for (const auto& [row, cause] : cases) {
    const auto file = parse_parameters("1\t1\tA_A\t1\t6\n" + row + "\n1\t1\tB_B\t2\t6\n", "f");
    ASSERT_TRUE(file) << file.error().message;
    EXPECT_EQ(to_mission_planner_text(file->parameters), "A_A,1\nB_B,2\n");
    EXPECT_EQ(file->skipped.at(0).message, std::string("f: line 2 is skipped: ") + cause);
    EXPECT_TRUE(file->skipped.at(0).is_setting);
  }
}

TEST(ParameterFiles, TheSharedFormsGiveTheSameValues) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"plain.param", "equals.parm", "tight.parm", "px4-mav.parm"}) {
    const auto file =
        node::read_parameter_file(test::shared_path("cases/param-file-forms/") + name);
    ASSERT_TRUE(file) << file.error().message;
    EXPECT_EQ(to_mission_planner_text(file->parameters), "FIRST_ONE,77\nSECOND_ONE,0.5\n") << name;
  }
}

TEST(ParameterFiles, ARowThatNoVehicleCouldTakeIsNamedAndTheRestGoOn) {
  const std::tuple<std::string, const char*, bool> cases[] = {
      {"A_NAME_OF_17_LONG,1", "the name 'A_NAME_OF_17_LONG' is longer than 16 characters", true},
      {"C_C_0.5", "C_C_0.5 has no value", true},
      {"C/C,1", "'C/C' is not a parameter's name", true},
      {"1 1 C_C 300 2", "C_C: 300 does not fit the type int8", true},
      {"_HASH_CHECK 5", "_HASH_CHECK is a checksum, not a setting", false}};
  for (const auto& [row, cause, is_setting] : cases) {
    std::string text = row + "\nA_A,1\n";
    text += row + "\nB_B,2\n";
    const auto file = parse_parameters(text, "f");
    ASSERT_TRUE(file) << file.error().message;
    EXPECT_EQ(to_mission_planner_text(file->parameters), "A_A,1\nB_B,2\n");
    ASSERT_EQ(file->skipped.size(), 2) << row;
    EXPECT_EQ(file->skipped[1].message, std::string("f: line 3 is skipped: ") + cause);
    EXPECT_EQ(file->skipped[1].is_setting, is_setting);
    EXPECT_EQ(file->notes.at(1), file->skipped[1].message);
  }
  EXPECT_TRUE(parse_parameters("1 1 A 1 6\n1 100 B 2 6\n1 100 C 300 2\n", "f")->skipped.empty());
}

TEST(ParameterFiles, AnotherFormatIsNamed) {
  std::string words = "A_A,1\n";
  for (int i = 0; i < 11; ++i) words += "word\n";
  const std::pair<std::string, const char*> cases[] = {
      {"QGC WPL 110\n0 1 0 16 0 0 0 0 1 2 3 1\n", "it is a mission"},
      {"{\n\"RTL_ALT\": 1500\n}", "it is a JSON file"},
      {"<?xml version=\"1.0\"?>\n<paramfile/>", "it is an XML file"},
      {"<!DOCTYPE html>\n<html>\nRTL_ALT 5\n</html>", "it is a web page"},
      {"# Betaflight / STM32F405\nset motor_poles = 14\n", "it is a Betaflight configuration"},
      {"#!/bin/sh\nset FRAME mc\nparam set-default A_A 1\nparam set B_B 2\nsleep 1\n",
       "it is a script"},
      {"%PDF-1.7\nA_A 1\n", "it is a PDF"},
      {"\x1F\x8B\x08", "it is a gzip file; unpack it first"},
      {std::string("A\0 \0001\0", 6), "it is binary"},
      {words, "most of its rows are no settings"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(parameters_in(text),
                testing::StartsWith(std::string("f is not a parameter file: ") + message));
  }
}

TEST(ParameterFiles, ABadLineGetsItsNumberAndCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"RTL_ALT,abc\nB_B,1", "line 1: RTL_ALT: 'abc' is not a number"},
      {"FLTMODE1,x\nB_B,1", "line 1: FLTMODE1: 'x' is not a number"},
      {"A_A,1\nB_B,0,5\n", "line 2: '5' follows the value of B_B"},
      {"A_A,0.5\nB_B,\"1,500\"\n", "line 2: '1,500' may be a fraction or thousands"},
      {"A_A;0,5\nB_B;1.500\n", "line 2: '1.500' may be a fraction or thousands"},
      {"A_NAME_OF_17_LONG,1\n",
       "no parameters; f: line 1 is skipped: the name 'A_NAME_OF_17_LONG' is longer"},
      {"1,1,A,0,5,9\n1,1,B,3,6\n", "line 1: expected system, component"},
      {"l\t1\tA\t3\t6\n1\t1\tB\t3\t6\n", "line 1: a system or component id"},
      {"A_A,1\n#NAME?,2\n", "line 2: '#NAME?' is a spreadsheet's error"},
      {"1 1 A 1 6\n2 1 A 2 6\n", "line 2: a second vehicle"},
      {"@include other.parm\nA_A,1", "line 1: @include 'other.parm': the text is from no file"},
      {"A_A,1\n@undefine A_A", "line 2: '@undefine' is not known"},
      {"A_A = 1 500", "line 1: '500' follows the value"},
      {"# nothing\n", "holds no parameters"},
      {"\x1B\x67\x01", "only a part"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(parameters_in(text), testing::HasSubstr(message));
}

TEST(ParameterFiles, DifferencesIgnoreSpellingButNoBit) {
  const std::vector<Parameter> left = {{"A", 0.3}, {"B", 16777217.0}, {"C", 5}, {"D", 1}};
  const std::vector<Parameter> right = {
      {"A", 0.30000001192092896}, {"B", 16777216.0}, {"C", 5.0F}, {"E", 1}};
  std::string names;
  for (const auto& difference : compare(left, right)) names += difference.name;
  EXPECT_EQ(names, "BDE");
}

TEST(ParameterFiles, AVehiclesNameStaysOneCellOfText) {
  const std::vector<Parameter> hostile = {{"=A,1\nB", -1}};
  EXPECT_EQ(to_mission_planner_text(hostile), "'=A\\x2c1\\x0aB,-1\n");
}

TEST(ParameterValues, ConvertOnlyWithoutLoss) {
  using enum ParameterType;
  const std::tuple<const char*, ParameterType, const char*> cases[] = {
      {"-128", int8, "-128"},
      {"128", int8, ""},
      {"-1", uint64, ""},
      {"255.0", uint8, "255"},
      {"18446744073709551615", uint64, "18446744073709551615"},
      {"18446744073709551615", int64, ""},
      {"1e39", real32, ""},
      {"3.4028235e38", real32, "3.4028235e+38"},
      {"nan", int32, ""},
      {"1e-7", real32, "0.0000001"}};
  for (const auto& [given, type, expected] : cases) {
    EXPECT_EQ(ParameterValue(given).as(type).value_or("").to_text(), expected) << given;
  }
}

}  // namespace
}  // namespace mavloom::service
