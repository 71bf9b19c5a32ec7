#include <gmock/gmock.h>

#include <map>

#include "export/small_log.hpp"
#include "mavloom/export/table_folder.hpp"
#include "support/files.hpp"

namespace mavloom::exports {
namespace {

constexpr std::string_view att_table =
    "time_us,epoch,offset,length,TimeUS,Roll\n"
    "1000000,0,356,15,1000000,0.5\n"
    "1100000,0,371,15,1100000,2.0\n";

class Tables : public testing::Test {
 protected:
  TablePlan plan_of(std::vector<std::string> types) const {
    return plan_tables(reader_of(bytes_), {.types = std::move(types)}).value();
  }

  std::string bytes_ = small_log();
  test::TempFolder folder_;
};

TEST_F(Tables, GoToASinkWithoutAnyFile) {
  const TablePlan plan = plan_of({"ATT", "GPS", "BARO"});
  EXPECT_THAT(plan.unmatched.types, testing::ElementsAre("BARO"));
  std::map<std::string, std::string> texts;
  ASSERT_TRUE(write_tables(plan, [&](const PlannedTable& table, std::string_view text) {
    return into(texts[table.file_name])(text);
  }));
  EXPECT_EQ(texts.size(), 2U);
  EXPECT_EQ(texts["ATT.csv"], att_table);
  EXPECT_THAT(texts["GPS.csv"], testing::EndsWith(",1400000,3,47.6,8.6,410.0\n"));
}

TEST_F(Tables, AreWrittenInGroupsAndReplaceAWholeEarlierExport) {
  ASSERT_TRUE(
      write_table_folder(plan_of({"ATT", "GPS", "MSG"}), folder_.path(), {.max_open_files = 2}));
  EXPECT_EQ(test::list_folder(folder_.path()).size(), 3U);
  EXPECT_EQ(test::read_text(folder_.path("ATT.csv")), att_table);
  EXPECT_THAT(test::read_text(folder_.path("MSG.csv")), testing::HasSubstr("\n1200000,0,386,"));

  ASSERT_TRUE(write_table_folder(plan_of({"GPS"}), folder_.path()));
  EXPECT_THAT(test::list_folder(folder_.path()), testing::ElementsAre(folder_.path("GPS.csv")));
}

TEST_F(Tables, GainSessionTimesIfAsked) {
  TablePlan plan = plan_of({"ATT"});
  plan.adds_session_times = true;
  ASSERT_TRUE(write_table_folder(plan, folder_.path()));
  EXPECT_EQ(test::read_text(folder_.path("ATT.csv")),
            "time_us,epoch,offset,length,session,session_time_s,TimeUS,Roll\n"
            "1000000,0,356,15,0,1.0,1000000,0.5\n"
            "1100000,0,371,15,0,1.1,1100000,2.0\n");
}

TEST_F(Tables, ReplaceAnotherFileOnlyIfAllowed) {
  const std::string path = folder_.write("ATT.csv", "mine");
  const auto refused =
      write_table_folder(plan_of({"ATT"}), folder_.path(), {.overwrite_hint = "!"});
  EXPECT_EQ(refused.error().code, ErrorCode::already_exists);
  EXPECT_THAT(refused.error().message, testing::EndsWith("name another folder!"));
  EXPECT_EQ(test::read_text(path), "mine");

  ASSERT_TRUE(write_table_folder(plan_of({"ATT"}), folder_.path(), {.overwrite = true}));
  EXPECT_EQ(test::read_text(path), att_table);
}

TEST_F(Tables, NeverReplaceTheLog) {
  const std::string path = folder_.write("ATT.csv", bytes_);
  const auto plan = plan_tables(log::Reader::open(path).value());
  EXPECT_EQ(write_table_folder(*plan, folder_.path(), {.overwrite = true}).error().code,
            ErrorCode::refused);
  EXPECT_EQ(test::read_text(path), bytes_);
}

TEST_F(Tables, KeepOneThatWasEdited) {
  const std::string edited = std::string(att_table) + "a note\n";
  const std::string path = folder_.write("ATT.csv", edited);
  std::vector<std::string> kept;
  ASSERT_TRUE(write_table_folder(
      plan_of({"ATT"}), folder_.path(),
      {.on_table_kept = [&](const std::string& each) { kept.push_back(each); }}));
  EXPECT_THAT(kept, testing::ElementsAre(path + ".old1"));
  EXPECT_EQ(test::read_text(path + ".old1"), edited);
}

TEST_F(Tables, LeaveNothingWhenStoppedOrEmpty) {
  const std::string out = folder_.path("new/deeper");
  EXPECT_EQ(
      write_table_folder(plan_of({"ATT"}), out, {.should_stop = [] { return true; }}).error().code,
      ErrorCode::cancelled);
  EXPECT_EQ(write_table_folder(plan_of({"BARO"}), out).error().code, ErrorCode::not_found);
  EXPECT_THAT(test::list_folder(folder_.path()), testing::IsEmpty());
}

}  // namespace
}  // namespace mavloom::exports
