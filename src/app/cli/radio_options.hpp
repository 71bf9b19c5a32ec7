#pragma once

#include <string>

#include "app/cli/command.hpp"
#include "mavloom/schedule/radio_model.hpp"

namespace mavloom::app {

/// `--air-rate`, which takes only what a SiK radio can be set to.
inline void declare_air_rate(Arguments& arguments, std::uint16_t& target, std::string help) {
  arguments.custom("--air-rate", "KBIT", std::move(help), [&target](const std::string& text) {
    std::string rates;
    for (const std::uint16_t rate : schedule::sik_air_rates) {
      rates += " " + std::to_string(rate);
      if (base::parse_integer(text) != rate) continue;
      target = rate;
      return Result<>();
    }
    return Result<>(
        fail(ErrorCode::invalid_argument, "'" + text + "' is not one of SiK's air rates:" + rates));
  });
}

}  // namespace mavloom::app
