#pragma once

#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {

/// `SYSTEM[/COMPONENT]`. Without a component it has 0, which stands for any.
inline Result<wire::Address> parse_address_option(const std::string& text) {
  const auto address =
      wire::parse_address(text.find('/') == std::string::npos ? text + "/0" : text);
  if (address) return *address;
  return fail(ErrorCode::invalid_argument,
              "'" + text + "' is not SYSTEM or SYSTEM/COMPONENT, such as 1 or 1/100");
}

}  // namespace mavloom::app
