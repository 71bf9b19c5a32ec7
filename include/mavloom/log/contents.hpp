#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/log/reader.hpp"

// Logs of every format hold these things, each in its own way. Every function here reads the log
// once, and `Reader::check` then tells whether it could be read to its end. Text is as the vehicle
// wrote it, and may be any bytes.

namespace mavloom::log {

/// Where and when a log says something.
struct RecordPlace {
  ByteRange range;
  std::optional<wire::Address> source;
  std::optional<std::int64_t> time_us;
  std::uint32_t epoch = 0;
  std::optional<std::int64_t> boot_us;
};

struct LoggedParameter {
  RecordPlace place;
  std::string name;
  double value = 0;         ///< A float or a 32-bit integer, exactly.
  bool is_integer = false;  ///< DataFlash logs do not say.
  std::optional<double> default_value;
  std::optional<double> previous;  ///< Set if this is a change.
};

/// Each parameter's first value and every change, in file order. A tlog's are those that senders
/// reported, bytewise or cast, not those that were asked for.
std::vector<LoggedParameter> read_parameters(const Reader& reader);

struct Text {
  RecordPlace place;            ///< It is that of the first chunk.
  std::optional<int> severity;  ///< 0, emergency, to 7, debug. DataFlash logs have none.
  std::optional<unsigned> tag;  ///< Of a ULog's tagged text.
  std::string text;
};

/// STATUSTEXT, MSG or a ULog's logged text, in file order, with chunks joined.
std::vector<Text> read_texts(const Reader& reader);

struct Information {
  RecordPlace place;
  std::string key;
  std::string value;  ///< Numbers in decimal; text and byte arrays as they are.
};

/// A ULog's information, with continued parts joined, or a text log's title lines ("title").
std::vector<Information> read_information(const Reader& reader);

struct TrackPoint {
  RecordPlace place;
  double latitude = 0;  ///< In degrees, as is the next.
  double longitude = 0;
  std::optional<double> altitude;      ///< Metres above mean sea level.
  std::optional<std::int64_t> utc_us;  ///< By the vehicle, or else by a tlog's stamp, if a date.
};

/// Each sender's estimated positions or, if it has none, the fixes of its first GPS. Points come
/// sender by sender.
std::vector<TrackPoint> read_track(const Reader& reader);

using TrackVisitor = std::function<void(const TrackPoint& point)>;

/// Gives the same points one by one, which takes far less memory.
void visit_track(const Reader& reader, const TrackVisitor& visit);

}  // namespace mavloom::log
