#include <gtest/gtest.h>

#include "dialect/table_text.hpp"
#include "dialect/xml_loader.hpp"
#include "support/files.hpp"

namespace mavloom::dialect {
namespace {

const wire::MessageSpec& builtin_spec(std::string_view name) {
  return Dialect::builtin().message(name)->spec;
}

TEST(BuiltinDialect, HasThePublishedChecksumsLengthsAndTargets) {
  using Spec = wire::MessageSpec;
  EXPECT_EQ(builtin_spec("HEARTBEAT"), (Spec{0, 50, 9, 9}));
  EXPECT_EQ(builtin_spec("GPS_RAW_INT"), (Spec{24, 24, 30, 52}));
  EXPECT_EQ(builtin_spec("ATTITUDE"), (Spec{30, 39, 28, 28}));
  EXPECT_EQ(builtin_spec("PARAM_SET"), (Spec{23, 168, 23, 23, 4, 5}));
  EXPECT_EQ(builtin_spec("COMMAND_ACK"), (Spec{77, 143, 3, 10, 8, 9}));
  EXPECT_EQ(builtin_spec("MANUAL_CONTROL").target_system_offset, 10);
  EXPECT_EQ(builtin_spec("MANUAL_CONTROL").target_component_offset, Spec::absent);
  EXPECT_EQ(builtin_spec("BATTERY_STATUS").instance_offset, 32);
  EXPECT_EQ(builtin_spec("NAMED_VALUE_FLOAT").instance_length, 10);
}

TEST(BuiltinDialect, FindsByIdAndByName) {
  const Dialect& all = Dialect::builtin();
  for (const Message& message : all.messages()) {
    EXPECT_EQ(all.message(message.spec.id), &message);
    EXPECT_EQ(all.message(message.name), &message);
  }
  EXPECT_EQ(all.message(0)->file, "minimal.xml");
  EXPECT_EQ(all.message("AHRS2")->file, "ardupilotmega.xml");
  EXPECT_EQ(all.message(0xFFFFFF), nullptr);
  EXPECT_EQ(all.message("ZZZ"), nullptr);
  EXPECT_EQ(all.message(0)->field("typ"), nullptr);
  EXPECT_EQ(all.enumeration("MAV_TYP"), nullptr);
}

TEST(BuiltinDialect, CommandsOfAllFilesAreOneEnumWithParameterLabels) {
  const Enum& commands = *Dialect::builtin().enumeration("MAV_CMD");
  EXPECT_NE(commands.find("MAV_CMD_DO_SPRAYER"), nullptr);
  const EnumEntry* takeoff = commands.find("nav_takeoff");
  ASSERT_EQ(takeoff, commands.find(22));
  EXPECT_EQ(takeoff->parameters.back().index, 7);
  EXPECT_EQ(takeoff->parameters.back().label, "Altitude");
  EXPECT_EQ(takeoff->parameters.back().units, "m");
}

TEST(BuiltinDialect, EveryEnumAndInvalidValueIsResolved) {
  for (const Message& message : Dialect::builtin().messages()) {
    for (const Field& field : message.fields) {
      EXPECT_EQ(field.enum_name.empty(), field.enumeration == nullptr) << field.enum_name;
      EXPECT_EQ(field.invalid_text.empty(), !field.invalid) << field.invalid_text;
    }
  }
}

TEST(DefinitionTable, IsWhatTheXmlGives) {
  SKIP_WITHOUT_SHARED();
  const std::string path = test::shared_path("dialects/all.xml");
  const auto loaded = load_xml({&path, 1}, Dialect::Base::nothing);
  ASSERT_TRUE(loaded) << loaded.error().message;
  EXPECT_TRUE(write_table(loaded->files) ==
              test::read_text(test::source_path("definitions/all.table")))
      << "regenerate the table as definitions/README.md says";
}

TEST(DefinitionTable, ReadingLosesNothing) {
  EXPECT_TRUE(write_table(builtin_files()) ==
              test::read_text(test::source_path("definitions/all.table")));
}

TEST(DefinitionTable, DamageIsRefused) {
  EXPECT_FALSE(read_table("mavloom-definitions\t2\n"));
  const std::string start = "mavloom-definitions\t1\nfile\ta.xml\n";
  EXPECT_TRUE(read_table(start));
  for (const char* rest : {"f\tchar\ta", "e\t1\tA", "message\tx\tA", "message\t1\tA", "what",
                           "enum\tE\np\t1\tA", "message\t1\tA\nf\tbool\ta"}) {
    EXPECT_FALSE(read_table(start + rest)) << rest;
  }
}

}  // namespace
}  // namespace mavloom::dialect
