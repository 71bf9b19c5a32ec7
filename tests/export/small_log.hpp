#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "mavloom/export/callbacks.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/log/writers.hpp"

namespace mavloom::exports {

/// A DataFlash log: ATT at offsets 356 and 371, MSG at 386, and then two GPS fixes.
inline std::string small_log() {
  std::string bytes;
  log::DataflashWriter writer(bytes);
  const auto att = writer.define({"ATT", "Qf", "TimeUS,Roll"}).value();
  const auto msg = writer.define({"MSG", "QZ", "TimeUS,Message"}).value();
  const auto gps = writer.define({"GPS", "QBLLe", "TimeUS,Status,Lat,Lng,Alt"}).value();
  EXPECT_TRUE(writer.write(att, {1'000'000, 0.5F}));
  EXPECT_TRUE(writer.write(att, {1'100'000, 2.0F}));
  EXPECT_TRUE(writer.write(msg, {1'200'000, "=1+\x1b\""}));
  EXPECT_TRUE(writer.write(gps, {1'300'000, 3, 47.5, 8.5, 400.0}));
  EXPECT_TRUE(writer.write(gps, {1'400'000, 3, 47.6, 8.6, 410.0}));
  return bytes;
}

/// `bytes` must outlive the reader.
inline log::Reader reader_of(const std::string& bytes) {
  return log::Reader::from_bytes(
             {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()})
      .value();
}

inline TextSink into(std::string& out) {
  return [&out](std::string_view text) -> Result<> {
    out += text;
    return {};
  };
}

}  // namespace mavloom::exports
