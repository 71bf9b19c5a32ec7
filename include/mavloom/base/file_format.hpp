#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mavloom::base {

/// What a file's first bytes say that it is.
struct FileFormat {
  /// More may be added, as readers are.
  enum class Kind : std::uint8_t {
    flight_log,
    mission,     ///< A .waypoints file or a .plan.
    parameters,  ///< Only the forms that ground stations write are told.
    packed,      ///< archive.hpp unpacks it.
    json,
    kml,
    xml,
    other,
  };

  Kind kind = Kind::other;
  std::string_view name;  ///< It follows "it is": "a PDF document".
  /// A signature says so. Otherwise the file only begins like one, so a reader tries its own format
  /// first, and uses the name to explain a failure.
  bool is_certain = false;
};

/// `identify_format` looks at no more than this.
inline constexpr std::size_t identifying_bytes = 4096;

/// Names our own formats, and those that people mistake for them. `start` is a file's first bytes,
/// or all of it. Text may be UTF-8, or UTF-16 with a byte-order mark.
std::optional<FileFormat> identify_format(std::string_view start);

/// Whether `identify_format` gives the kind `packed`.
bool is_packed(std::string_view start);

}  // namespace mavloom::base
