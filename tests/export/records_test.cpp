#include "mavloom/export/records.hpp"

#include <gmock/gmock.h>

#include "export/small_log.hpp"

namespace mavloom::exports {
namespace {

class Records : public testing::Test {
 protected:
  std::string written(RecordFormat format, std::vector<std::string> types) const {
    std::string out;
    EXPECT_TRUE(write_records(reader_, into(out), {format, {.types = std::move(types)}}));
    return out;
  }

  std::string bytes_ = small_log();
  log::Reader reader_ = reader_of(bytes_);
};

TEST_F(Records, AreWrittenInEachFormat) {
  EXPECT_EQ(written(RecordFormat::text, {"ATT"}),
            "      356 1.000000 ATT TimeUS=1000000 Roll=0.5\n"
            "      371 1.100000 ATT TimeUS=1100000 Roll=2.0\n");
  EXPECT_EQ(written(RecordFormat::csv, {"ATT"}),
            "time_us,epoch,offset,length,TimeUS,Roll\n"
            "1000000,0,356,15,1000000,0.5\n"
            "1100000,0,371,15,1100000,2.0\n");
  EXPECT_THAT(written(RecordFormat::json_lines, {"ATT"}),
              testing::StartsWith(R"({"type":"ATT","offset":356,"length":15,"time_us":1000000,)"
                                  R"("source":null,"epoch":0,"boot_us":1000000,"utc_us":null,)"
                                  R"("fields":{"TimeUS":1000000,"Roll":0.5}})"
                                  "\n"));
}

TEST_F(Records, GainTheirSessionAndTimeIfAsked) {
  RecordOptions options{.selection = {.types = {"MSG"}}, .adds_session_times = true};
  for (const auto& [format, part] :
       {std::pair(RecordFormat::text, "1.200000 [session 0, 1.200000 s] MSG "),
        std::pair(RecordFormat::json_lines, R"(,"session":0,"session_time_s":1.2,"fields":)"),
        std::pair(RecordFormat::csv,
                  "length,session,session_time_s,TimeUS,Message\n1200000,0,386,75,0,1.2,")}) {
    std::string out;
    options.format = format;
    EXPECT_TRUE(write_records(reader_, into(out), options));
    EXPECT_THAT(out, testing::HasSubstr(part));
  }
  std::string out;
  EXPECT_EQ(RecordWriter(into(out), options).write({}).error().code, ErrorCode::unsupported);
}

TEST_F(Records, AreRefusedForABoundOnAClockThatTheLogLacks) {
  const RecordOptions options{.selection = {.to = log::TimeBound{1'700'000'000'000'000, true}}};
  std::string out;
  EXPECT_EQ(write_records(reader_, into(out), options).error().code, ErrorCode::invalid_argument);
  EXPECT_EQ(out, "");
  RecordWriter growing(into(out), options);
  log::Cursor cursor = reader_.records();
  while (const log::Entry* entry = cursor.next_entry()) std::ignore = growing.write(*entry);
  EXPECT_EQ(growing.flush().error().code, ErrorCode::invalid_argument);
}

TEST_F(Records, KeepAVehiclesTextFromActing) {
  EXPECT_THAT(written(RecordFormat::csv, {"MSG"}), testing::EndsWith(",\"'=1+\\x1b\"\"\"\n"));
  EXPECT_THAT(written(RecordFormat::text, {"MSG"}), testing::HasSubstr("=1+\\x1b"));
}

TEST_F(Records, OfSeveralLogsShareOneCsv) {
  const log::Reader second = reader_of(bytes_);
  std::string out;
  RecordWriter writer(into(out), {.format = RecordFormat::csv,
                                  .selection = {.types = {"ATT", "NONE"}, .to = log::TimeBound{0}},
                                  .names_logs = true});
  writer.plan_columns(reader_);
  writer.plan_columns(second);
  ASSERT_TRUE(writer.write_log(reader_, "a"));
  ASSERT_TRUE(writer.write_log(second, "b"));
  ASSERT_TRUE(writer.flush());
  EXPECT_EQ(out,
            "file,time_us,epoch,offset,length,TimeUS,Roll\n"
            "\"a\",1000000,0,356,15,1000000,0.5\n"
            "\"b\",1000000,0,356,15,1000000,0.5\n");
  EXPECT_THAT(writer.unmatched().types, testing::ElementsAre("NONE"));
  EXPECT_EQ(writer.write_log(reader_of(bytes_), "unplanned").error().code, ErrorCode::unsupported);
}

TEST_F(Records, GivenOneByOneMakeACsvOfTheFirstTypeOnly) {
  std::string out;
  RecordWriter writer(into(out), {RecordFormat::csv});
  ASSERT_TRUE(writer.write(*reader_.entry_at(356)));
  EXPECT_EQ(writer.write(*reader_.entry_at(386)).error().message,
            "a CSV can follow only one type, and MSG is a second");
  EXPECT_EQ(out, "time_us,epoch,offset,length,TimeUS,Roll\n1000000,0,356,15,1000000,0.5\n");
  EXPECT_FALSE(writer.flush());
}

TEST_F(Records, FailWithTheSinksErrorOrWhenStopped) {
  const auto full = [](std::string_view) -> Result<> { return fail(ErrorCode::io, "full"); };
  EXPECT_EQ(write_records(reader_, full).error().message, "full");
  for (const RecordFormat format : {RecordFormat::text, RecordFormat::csv}) {
    std::string out;
    const auto stopped =
        write_records(reader_, into(out), {.format = format, .should_stop = [] { return true; }});
    EXPECT_EQ(stopped.error().code, ErrorCode::cancelled);
    EXPECT_EQ(out, "");
  }
}

TEST_F(Records, ReportDamageOnce) {
  const std::string cut = bytes_.substr(0, 380);
  std::string out;
  std::vector<std::uint64_t> offsets;
  ASSERT_TRUE(write_records(
      reader_of(cut), into(out),
      {.format = RecordFormat::csv,
       .on_damage = [&](const log::Damage& damage) { offsets.push_back(damage.offset); }}));
  EXPECT_THAT(offsets, testing::ElementsAre(371));
}

}  // namespace
}  // namespace mavloom::exports
