#pragma once

#include <cstdint>
#include <string>

namespace mavloom::base {
class JsonWriter;
}

namespace mavloom::log {

/// How a log was packed. Its size, its offsets and its SHA-256 are those of the unpacked bytes.
struct Packing {
  std::string format;  ///< "a gzip file", "a zip archive". Of several layers, it is the outermost.
  std::string member;  ///< The log's name in an archive. It is text from the file, or empty.
  std::uint64_t packed_size = 0;
  bool is_cut_short = false;  ///< The packed file ends too soon, so the log lacks its end.
};

/// Says it to a person: "unpacked from a gzip file; offsets refer to the unpacked bytes".
std::string describe(const Packing& packing);

/// Writes the member "packing" of a summary or a report, which is null without one.
void write_packing_json(base::JsonWriter& json, const Packing* packing);

}  // namespace mavloom::log
