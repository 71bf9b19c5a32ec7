#include "mavloom/log/events.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::log {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

// Recordings of PX4 joined into one tlog, without the messages named.
std::vector<std::uint8_t> px4_tlog_without(const std::vector<std::string>& names,
                                           const std::vector<std::string>& left_out) {
  std::vector<std::uint8_t> bytes;
  for (const std::string& name : names) {
    const Reader reader = Reader::open(test::shared_path("px4/protocol/" + name + ".tlog")).value();
    for (const Record& record : reader.records()) {
      if (std::ranges::count(left_out, record.type->name) == 0)
        bytes.insert(bytes.end(), record.bytes.begin(), record.bytes.end());
    }
  }
  return bytes;
}

std::vector<std::string> event_lines(const Reader& reader,
                                     const autopilot::MetadataLookup& find = {}) {
  std::vector<std::string> lines;
  for (const TextOrEvent& item : read_texts_and_events(reader, find)) {
    if (item.event_id) lines.push_back(item.text);
  }
  return lines;
}

std::vector<std::string> event_lines(const std::vector<std::uint8_t>& tlog,
                                     const autopilot::MetadataLookup& find = {}) {
  return event_lines(Reader::from_bytes(tlog).value(), find);
}

std::optional<std::string> px4_metadata_with(std::uint32_t crc) {
  for (const std::string& path : test::list_folder(test::shared_path("px4/protocol/metadata"))) {
    if (autopilot::matches_crc(test::read_text(path), crc)) return test::read_text(path);
  }
  return std::nullopt;
}

TEST(LoggedEvents, ATlogWithNoTextsIsWordedByTheMetadataThatItHolds) {
  SKIP_WITHOUT_SHARED();
  const auto words = ElementsAre(
      "No offboard signal (for Offboard)", "No valid mission available (for Mission mode)",
      "No manual control input", "Arming denied: Resolve system health failures first",
      "Armed by external command", "logging: opening log file 2026-12-31/7_4_46.ulg",
      "Disarmed by external command");
  EXPECT_THAT(event_lines(px4_tlog_without({"events", "component_metadata"}, {"STATUSTEXT"})),
              words);
  EXPECT_THAT(
      event_lines(px4_tlog_without({"component_metadata", "events"},
                                   {"STATUSTEXT", "COMPONENT_METADATA", "COMPONENT_INFORMATION"})),
      words);
}

TEST(LoggedEvents, ATlogThatOnlyNamesItsMetadataNeedsItFromElsewhere) {
  SKIP_WITHOUT_SHARED();
  const auto tlog =
      px4_tlog_without({"component_metadata", "events"}, {"STATUSTEXT", "FILE_TRANSFER_PROTOCOL"});
  EXPECT_THAT(event_lines(tlog, px4_metadata_with), Contains("Armed by external command"));
  EXPECT_THAT(event_lines(tlog), Contains("event 26266355, arguments 04"));
  EXPECT_THAT(event_lines(px4_tlog_without({"events"}, {"STATUSTEXT"}), px4_metadata_with),
              Contains("event 26266355, arguments 04"))
      << "with no checksum, another firmware's words could be wrong";
}

TEST(LoggedEvents, WhatATextSaysIsNotSaidAgain) {
  SKIP_WITHOUT_SHARED();
  const auto worded = event_lines(px4_tlog_without({"component_metadata", "events"}, {}));
  EXPECT_THAT(worded, Contains("No manual control input"));
  EXPECT_THAT(worded, Not(Contains("Armed by external command")));
  EXPECT_THAT(event_lines(px4_tlog_without({"events"}, {})),
              Not(Contains("event 26266355, arguments 04")));
}

TEST(LoggedTexts, Px4sFirstTextIsJoinedThoughItsIdIsZero) {
  test::RawFrame last = test::raw_status_text("t");
  last.payload.resize(54);
  last.payload.back() = 1;  // chunk_seq
  test::TlogBuilder tlog;
  tlog.add().add(test::raw_status_text(std::string(50, 'x'))).add(last);
  const auto texts = read_texts(Reader::from_bytes(tlog.bytes).value());
  ASSERT_EQ(texts.size(), 1U);
  EXPECT_EQ(texts[0].text, std::string(50, 'x') + 't');
}

TEST(LoggedEvents, AUlogIsWordedByTheMetadataThatItEmbeds) {
  SKIP_WITHOUT_SHARED();
  const Reader reader = Reader::open(test::shared_path("px4/flights/quad_rc_loss.ulg")).value();
  EXPECT_THAT(event_lines(reader), Contains("Manual control loss: switching to RTL"));
  EXPECT_EQ(read_texts_and_events(reader).size(),
            read_texts(reader).size() + event_lines(reader).size());
}

}  // namespace
}  // namespace mavloom::log
