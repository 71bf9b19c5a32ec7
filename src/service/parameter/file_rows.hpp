#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/service/parameter/value.hpp"
#include "mavloom/wire/address.hpp"

namespace mavloom::service {

/// It follows "is not" in the error for a file of another format.
inline constexpr std::string_view parameter_file_words = "a parameter file";

/// What one line of a parameter file says.
struct ParameterRow {
  enum class Kind : std::uint8_t {
    setting,
    unusable,  ///< No vehicle could take it.
    checksum,  ///< PX4 lists it among its parameters, and MAVProxy saves it.
    include,   ///< The name is the path.
    other,     ///< A title or a total.
  };

  Kind kind = Kind::setting;
  std::size_t line = 0;
  Parameter parameter;
  std::optional<wire::Address> source;
  std::string remark;  ///< What a person should be told of it, after "line N".
};

/// The rows of one file of text. It fails at a row whose meaning is in doubt.
Result<std::vector<ParameterRow>> read_parameter_rows(std::string_view text, std::string_view name);

}  // namespace mavloom::service
