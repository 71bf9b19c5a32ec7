#include "mavloom/base/file_format.hpp"

#include <gmock/gmock.h>

#include <string>
#include <utility>

#include "support/packing.hpp"

namespace mavloom::base {
namespace {

using namespace std::string_literals;

TEST(FileFormat, NamesWhatPeopleMistakeForOurFiles) {
  const std::string frame = "\xFE\x01\0\x01\x01\0xCC"s;
  const std::string record = "\0\x06\x01\x02\x03\x04\x05\x06"s + frame;
  const std::pair<std::string, const char*> samples[] = {
      {"%PDF-1.7\n", "PDF"},
      {"\xD4\xC3\xB2\xA1\x02\0"s, "pcap"},
      {"\x5D\0\0\x80\0\xFF\xFF"s, "LZMA"},
      {"\x1F\x9D\x90\x01", "compress"},
      {"cC\x03\0\0\0"s, "crash dump"},
      {"\0\x06\0\x30\x21\x0F\x02\x08\x25\x0F\x02\x08\x29\x0F\x02\x08"s, "firmware"},
      {"#ROSBAG V2.0\n", "ROS bag"},
      {"H Product:Blackbox flight data recorder\n", "blackbox"},
      {"ULogEnc\x01", "encrypted ULog"},
      {"ULog\x01\x12\x35\x01", "(ULog)"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
      {"\xEF\xBB\xBF\r\n<!DOCTYPE html>", "HTML"},
      {"\xFF\xFE<\0k\0m\0l\0>\0"s, "KML"},
      {"<?xml version='1.0'?>\n<gpx>", "GPX"},
      {R"({"fileType": "Plan"})", "plan"},
      {R"({"board_id": 9, "magic": "APJFWv1"})", "firmware"},
      {R"([{"a": 1}])", "JSON"},
      {"$GNGGA,1,2*33\r\n", "NMEA"},
      {"QGC WPL 110\n", "mission"},
      {"# A comment\nRTL_ALT,1500\nWPNAV_SPEED 5.5 # fast\n", "parameter"},
      {record + record + record, "tlog"},
      {frame + frame + frame, "raw capture"},
      {test::pack(".zip", {{"[Content_Types].xml", "<Types/>"}}), "spreadsheet"},
      {test::pack(".zip", {{"doc.kml", "<kml/>"}}), "zip"},
  };
  for (const auto& [start, name] : samples)
    EXPECT_THAT(identify_format(start).value_or(FileFormat()).name, testing::HasSubstr(name));
}

TEST(FileFormat, IsCertainOnlyOfASignature) {
  EXPECT_TRUE(identify_format("%PDF-1.7").value().is_certain);
  EXPECT_FALSE(identify_format("$GPRMC,1*00").value().is_certain);
}

TEST(FileFormat, NamesNothingElse) {
  for (const char* start : {"", "\n", "Dear pilot,\n", "[General]\n", "47.1 8.5\n", "\xFD"})
    EXPECT_FALSE(identify_format(start)) << start;
}

}  // namespace
}  // namespace mavloom::base
