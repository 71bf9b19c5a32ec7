#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "mavloom/base/text.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/log/writers.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::app {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class LogCommands : public testing::Test {
 protected:
  // Ten seconds of flight, with a parameter changed halfway.
  static std::string make_flight() {
    std::string out;
    log::DataflashWriter writer(out);
    const auto parm = *writer.define({"PARM", "QNf", "TimeUS,Name,Value"});
    const auto text = *writer.define({"MSG", "QZ", "TimeUS,Message"});
    const auto att = *writer.define({"ATT", "Qcf", "TimeUS,Roll,Offset"});
    const auto pos = *writer.define({"POS", "QLLf", "TimeUS,Lat,Lng,Alt"});
    EXPECT_TRUE(writer.write(parm, {20'000'000, "GAIN", 0.1}));
    EXPECT_TRUE(writer.write(parm, {20'000'000, "FRAME", 1}));
    EXPECT_TRUE(writer.write(text, {20'000'000, "ArduCopter V4.5.7 (2a3dc4b7)"}));
    for (int second = 20; second <= 30; ++second) {
      EXPECT_TRUE(writer.write(att, {second * 1'000'000, second - 20, second == 30 ? NAN : 0.1F}));
      EXPECT_TRUE(writer.write(pos, {second * 1'000'000, -35.5, 149 + second / 1e4, 584.5}));
      if (second == 25) {
        EXPECT_TRUE(writer.write(parm, {25'000'000, "GAIN", 0.2}));
      }
    }
    EXPECT_TRUE(writer.write(text, {30'000'000, "=cmd(\"a\",1)\x1B[2J\xFF"}));
    return out;
  }

  static std::string output_of(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "log");
    const test::Finished finished = test::run_mavloom(arguments);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.out;
  }

  static std::vector<json> dumped(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"dump", "--format", "jsonl"});
    const std::string out = output_of(arguments);
    std::vector<json> records;
    for (const std::string_view line : base::split(out, '\n')) {
      if (!line.empty()) records.push_back(json::parse(line));
    }
    return records;
  }

  const test::TempFolder folder;
  const std::string flight = folder.write("flight.tlog", make_flight());  // The name misleads.
};

TEST_F(LogCommands, T19_ACutTlogIsReadAndItsDamageReported) {
  test::TlogBuilder log;
  log.add().add({.system = 7, .v1 = true}).add({.is_signed = true}).bytes.pop_back();
  const std::string path = folder.write("cut.tlog", log.bytes);
  const json summary = json::parse(output_of({"summary", path, "--json"}));
  EXPECT_EQ(summary["format"], "tlog");
  EXPECT_EQ(summary["records"], 2);
  EXPECT_EQ(summary["types"]["HEARTBEAT"]["count"], 2);
  EXPECT_EQ(summary["damage"],
            json::parse(R"([{"offset": 54, "length": 41, "reason": "cut record"}])"));

  const json second = dumped({path}).at(1);
  EXPECT_EQ(second["type"], "HEARTBEAT");
  EXPECT_EQ(second["offset"], 29);
  EXPECT_EQ(second["length"], 25);
  EXPECT_EQ(second["time_us"], 1'700'000'000'100'000);
  EXPECT_EQ(second["source"], "7/1");
  EXPECT_EQ(second["fields"]["base_mode"], 0x81);
  EXPECT_EQ(
      dumped({path, "--source", "7", "--where", "type==QUADROTOR", "--where", "base_mode&128"})
          .size(),
      1);
}

TEST_F(LogCommands, T20_EveryCommandSaysThatALogIsIncompleteAndWhere) {
  const std::size_t offset = dumped({flight, "--types", "ATT"}).at(3)["offset"];
  const std::string path = folder.write("hit.bin", make_flight().replace(offset, 40, 40, '\xEE'));
  EXPECT_EQ(json::parse(output_of({"summary", path, "--json"}))["complete"], false);
  EXPECT_THAT(output_of({"summary", path}), HasSubstr("incomplete"));
  EXPECT_THAT(output_of({"at", path, std::to_string(offset)}),
              HasSubstr("damage (unreadable bytes): 40 bytes"));
  for (const std::string command : {"dump", "params", "messages", "export", "cut"}) {
    std::vector<std::string> arguments = {"log", command, path};
    if (command == "export" || command == "cut") arguments.push_back(folder.path(command));
    const test::Finished finished = test::run_mavloom(arguments);
    EXPECT_EQ(finished.status, 0) << command;
    EXPECT_THAT(finished.err, HasSubstr("incomplete: 40 bytes at offset " + std::to_string(offset)))
        << command;
  }
}

TEST_F(LogCommands, SummaryNamesTheVehicleAndAccountsForEveryByte) {
  const json summary = json::parse(output_of({"summary", flight, "--json"}));
  EXPECT_EQ(summary["format"], "dataflash-bin");
  EXPECT_EQ(summary["vehicle"], "copter");
  EXPECT_EQ(summary["firmware"], "ArduCopter V4.5.7 (2a3dc4b7)");
  EXPECT_EQ(summary["duration_s"], 10);
  EXPECT_EQ(summary["types"]["ATT"], json::parse(R"({"count": 11, "hz": 1})"));
  EXPECT_EQ(summary["start_utc_us"], nullptr);
  EXPECT_EQ(summary["bytes"]["records"], make_flight().size());
}

TEST_F(LogCommands, SummaryTakesSeveralLogs) {
  const test::Finished finished =
      test::run_mavloom({"log", "summary", "--json", flight, folder.write("empty", ""), flight});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("it is empty"));
  const auto lines = base::split(base::trim(finished.out), '\n');
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(json::parse(lines[1])["file"], flight);
}

TEST_F(LogCommands, SecondsIntoALogRunOnAcrossAReboot) {
  const std::string path = folder.write("twice.bin", make_flight() + make_flight());
  const auto records = dumped({path, "--types", "ATT", "--from", "12", "--to", "12"});
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records[0]["epoch"], 1);
  EXPECT_EQ(records[0]["time_us"], 22'000'000);
}

TEST_F(LogCommands, DumpAndAtSpellARecordAlike) {
  for (const std::string& path : {flight, folder.write("one", test::TlogBuilder().add().bytes)}) {
    const json record = dumped({path}).back();
    json shown = json::parse(output_of({"at", path, record["offset"].dump(), "--json"}));
    for (const char* key : {"kind", "layout", "hex"}) shown.erase(key);
    EXPECT_EQ(record, shown);
  }
}

TEST_F(LogCommands, ExportKeepsATypesNameOutOfPathsAndASourceOutOfDates) {
  std::string ulog;
  log::UlogWriter writer(ulog, 0);
  EXPECT_TRUE(writer.define("/up/x", "uint64_t timestamp;"));
  EXPECT_TRUE(writer.write(*writer.subscribe("/up/x", 1), {5}));
  output_of({"export", folder.write("a.ulg", ulog), folder.path("csv")});
  EXPECT_THAT(test::list_folder(folder.path("csv")), ElementsAre(folder.path("csv/_up_x-1.csv")));

  const std::string tlog = folder.write("one", test::TlogBuilder().add({.system = 7}).bytes);
  EXPECT_THAT(output_of({"dump", tlog, "--format", "csv"}),
              testing::ContainsRegex("length,source_system,source_component,.*,0,0,29,7,1,"));
}

TEST_F(LogCommands, DumpChoosesRecords) {
  using Case = std::pair<std::vector<std::string>, std::size_t>;
  for (auto [options, count] :
       {Case{{"--types", "p*,ATT"}, 25}, Case{{"--types", "P*", "--exclude", "PARM"}, 11},
        Case{{"--types", "ATT", "--from", "2", "--to", "4"}, 3},
        Case{{"--types", "ATT", "--from", "@29"}, 2},
        Case{{"--where", "ATT.Roll>7", "--where", "Roll != 9"}, 2},
        Case{{"--where", "Offset==0.1"}, 10}, Case{{"--where", "Message~copter"}, 1},
        Case{{"--where", "Name='GAIN'"}, 2}, Case{{"--epoch", "1"}, 0}}) {
    options.push_back(flight);
    EXPECT_EQ(dumped(options).size(), count) << options[1];
  }
  EXPECT_THAT(test::run_mavloom({"log", "dump", flight, "--types", "ATTT"}).err,
              HasSubstr("no record is of type ATTT"));
}

TEST_F(LogCommands, TextFromAVehicleStaysText) {
  const auto records = dumped({flight});
  EXPECT_EQ(records.back()["fields"]["Message"], "=cmd(\"a\",1)\x1B[2J\uFFFD");
  EXPECT_EQ(records[records.size() - 3]["fields"]["Offset"], "nan");
  const std::string last = records.back()["offset"].dump();
  for (const std::string& out : {output_of({"dump", flight}), output_of({"messages", flight}),
                                 output_of({"at", flight, last})}) {
    EXPECT_THAT(out, HasSubstr("\\x1b[2J\\xff"));
  }
  EXPECT_THAT(output_of({"dump", flight, "--format", "csv", "--types", "MSG"}),
              testing::EndsWith(R"(,"'=cmd(""a"",1)\x1b[2J\xff")"
                                "\n"));
}

TEST_F(LogCommands, InfinityIsANumberInCsvAndAWordInJson) {
  const std::string path =
      folder.write("limits.log", "FMT, 1, 15, LIM, fff, A,B,C\nLIM, inf, -inf, -nan\n");
  EXPECT_THAT(output_of({"dump", path, "--format", "csv", "--types", "LIM"}),
              testing::EndsWith(",1e999,-1e999,nan\n"));
  EXPECT_EQ(dumped({path}).back()["fields"], json::parse(R"({"A":"inf","B":"-inf","C":"nan"})"));
}

TEST_F(LogCommands, ACsvOfSeveralTypesAndFilesIsRectangular) {
  const std::string out =
      output_of({"dump", flight, flight, "--format", "csv", "--types", "ATT,POS"});
  const auto lines = base::split(base::trim(out), '\n');
  EXPECT_EQ(lines.at(0),
            "file,type,time_us,epoch,offset,length,ATT.TimeUS,ATT.Roll,ATT.Offset,POS.TimeUS,POS."
            "Lat,POS.Lng,POS.Alt");
  EXPECT_THAT(std::string(lines.at(2)), testing::EndsWith(",,,,20000000,-35.5,149.002,584.5"));
  EXPECT_EQ(lines.size(), 45);
  for (const std::string_view line : lines) EXPECT_EQ(base::split(line, ',').size(), 13);
}

TEST_F(LogCommands, OneUnreadableFileFailsTheDumpButHidesNoOther) {
  const test::Finished finished =
      test::run_mavloom({"log", "dump", folder.write("empty", ""), flight});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("it is empty"));
  EXPECT_THAT(finished.out, HasSubstr("ATT TimeUS=21000000 Roll=1.0 Offset=0.1\n"));
}

TEST_F(LogCommands, FollowWaitsForTheRestOfARecord) {
  const std::string content = make_flight();
  const std::string path = folder.write("growing.bin", content.substr(0, content.size() - 30));
  test::Program program({"log", "dump", path, "--follow"});
  program.await_output_line("POS TimeUS=30000000");
  std::ofstream(path, std::ios::app | std::ios::binary) << content.substr(content.size() - 30);
  program.await_output_line("=cmd");
  const test::Finished finished = program.stop(SIGINT);
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.err, "");
  EXPECT_EQ(finished.out, output_of({"dump", path}));
}

TEST_F(LogCommands, ExportWritesATableATypeAndTheTrack) {
  output_of({"export", flight, folder.path("a/b"), "--exclude", "FMT"});
  const auto path = [&](const std::string& name) { return folder.path("a/b/" + name + ".csv"); };
  EXPECT_THAT(test::list_folder(folder.path("a/b")),
              ElementsAre(path("ATT"), path("MSG"), path("PARM"), path("POS")));
  EXPECT_THAT(
      test::read_text(path("ATT")),
      testing::StartsWith("time_us,epoch,record_offset,length,TimeUS,Roll,Offset\n20000000,0,"));

  output_of({"export", flight, folder.path("track.GPX"), "--from", "10"});
  EXPECT_THAT(test::read_text(folder.path("track.GPX")),
              HasSubstr("<trkseg>\n<trkpt lat=\"-35.5000000\" "
                        "lon=\"149.0030000\"><ele>584.500</ele></trkpt>\n</trkseg>"));
  output_of({"export", flight, folder.path("track.kml")});
  EXPECT_THAT(test::read_text(folder.path("track.kml")),
              HasSubstr("\n149.0020000,-35.5000000,584.500\n"));
}

TEST_F(LogCommands, ParamsPrintsAParameterFileOrTheChanges) {
  EXPECT_EQ(output_of({"params", flight}), "FRAME,1\nGAIN,0.2\n");
  EXPECT_EQ(output_of({"params", flight, "--initial"}), "FRAME,1\nGAIN,0.1\n");
  EXPECT_THAT(output_of({"params", flight, "--changes"}),
              testing::EndsWith(" 25.000000 GAIN 0.1 -> 0.2\n"));
  EXPECT_EQ(json::parse(output_of({"params", flight, "--changes", "--json"}))["previous"], 0.1);
}

TEST_F(LogCommands, ParamsTakesASystemAloneAsItsSource) {
  const std::string path = folder.path("sim.tlog");
  ASSERT_EQ(test::run_mavloom({"sim", "--write", path}).status, 0);
  EXPECT_THAT(output_of({"params", path, "--source", "1"}), HasSubstr("RTL_ALT,"));
  EXPECT_EQ(test::run_mavloom({"log", "params", path, "--source", "2"}).status, 1);
}

TEST_F(LogCommands, CutKeepsWhatMakesALogReadable) {
  const std::string part = folder.path("part.bin");
  output_of({"cut", flight, part, "--from", "8", "--types", "ATT"});
  const json summary = json::parse(output_of({"summary", part, "--json"}));
  EXPECT_EQ(summary["complete"], true);
  EXPECT_EQ(summary["vehicle"], "copter");
  EXPECT_EQ(summary["types"]["ATT"]["count"], 3);
  EXPECT_FALSE(summary["types"].contains("POS"));
  EXPECT_EQ(output_of({"params", part}), output_of({"params", flight}));
}

TEST_F(LogCommands, AtShowsBytesBesideFields) {
  const std::size_t offset = dumped({flight, "--where", "Roll==3"}).at(0)["offset"];
  const std::string inside = std::to_string(offset + 12);
  EXPECT_THAT(
      output_of({"at", flight, inside}),
      testing::ContainsRegex("> +" + std::to_string(offset + 11) + "  2c 01 +Roll = 3.0\n"));
  const json record = json::parse(output_of({"at", flight, inside, "--json"}));
  EXPECT_EQ(record["offset"], offset);
  EXPECT_EQ(record["layout"]["Roll"]["offset"], offset + 11);
  EXPECT_EQ(record["hex"].get<std::string>().substr(22, 4), "2c01");
}

TEST_F(LogCommands, UsesADialectOfTheUsers) {
  const std::string xml =
      folder.write("own.xml", R"(<mavlink><messages><message id="61234" name="A">
    <field type="uint8_t" name="b"/></message></messages></mavlink>)");
  const auto dialect = dialect::Dialect::load(xml);
  const test::RawFrame own{
      .id = 61234, .crc_extra = dialect->message("A")->spec.crc_extra, .payload = {9}};
  const std::string path = folder.write("own.tlog", test::TlogBuilder().add().add(own).add().bytes);
  EXPECT_THAT(output_of({"summary", path}), HasSubstr("unknown message id 61234"));
  EXPECT_EQ(dumped({path, "--dialect", xml}).at(1)["fields"]["b"], 9);
}

TEST_F(LogCommands, RefusesClearlyAndDestroysNothing) {
  struct Refusal {
    std::vector<std::string> arguments;
    int status;
    const char* cause;
  };
  const std::string kept = folder.write("kept", "precious");
  for (const Refusal& refusal : std::vector<Refusal>{
           {{"log", "summary", kept}, 1, "not a flight log"},
           {{"log", "at", flight, "99999"}, 1, "no offset 99999"},
           {{"log", "cut", flight, flight}, 2, "the log itself"},
           {{"log", "cut", flight, kept, "--from", "99", "--overwrite"}, 1, "nothing was written"},
           {{"log", "cut", flight, folder.path("absent/part")}, 1, "cannot write"},
           {{"log", "export", flight, kept}, 1, "cannot make the folder"},
           {{"log", "dump", flight, "--where", "Roll>1 && Roll<2"}, 2, "one FIELD OPERATOR VALUE"},
           {{"log", "dump", flight, "--from", "5", "--to", "1"}, 2, "later than"},
           {{"log", "params", flight, "--source", "9/9"}, 1, "no parameters of 9/9"}}) {
    const test::Finished finished = test::run_mavloom(refusal.arguments);
    EXPECT_EQ(finished.status, refusal.status) << refusal.cause;
    EXPECT_THAT(finished.err, HasSubstr(refusal.cause));
  }
  EXPECT_THAT(test::list_folder(folder.path()), ElementsAre(flight, kept));
  EXPECT_EQ(test::read_text(kept), "precious");
  EXPECT_EQ(test::read_text(flight), make_flight());
}

}  // namespace
}  // namespace mavloom::app
