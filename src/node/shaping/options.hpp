#pragma once

#include "mavloom/base/text.hpp"
#include "node/config/link_options.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {

// These setters read the link options that fill `ShapingConfig`.

inline Result<> set_budget(LinkConfig& link, const OptionValue& value) {
  return base::number_between(value.text, 1, 1e10).map([&](double v) { link.shaping.budget = v; });
}

inline Result<> set_bulk_share(LinkConfig& link, const OptionValue& value) {
  return base::number_between(value.text, 0.05, 0.95).map([&](double v) {
    link.shaping.bulk_share = v;
  });
}

inline Result<> set_caps(LinkConfig& link, const OptionValue& value) {
  return read_per_message(value, link.shaping.caps, 0, 1e6);
}

inline Result<> set_priorities(LinkConfig& link, const OptionValue& value) {
  return read_per_message(value, link.shaping.priorities, 0.01, 100);
}

inline Result<> set_min_rates(LinkConfig& link, const OptionValue& value) {
  return read_per_message(value, link.shaping.min_rates, 0, max_stream_hz);
}

inline Result<> set_mode(LinkConfig& link, const OptionValue& value) {
  return find_mode(value.text, value.dialect).map([&](StreamMode mode) {
    link.shaping.mode = std::move(mode);
  });
}

inline Result<> set_streams(LinkConfig& link, const OptionValue& value) {
  return parse_rates(value.text, value.dialect).map([&](const StreamRates& rates) {
    for (const auto& [id, rate] : rates) link.shaping.streams[id] = rate;
  });
}

}  // namespace mavloom::node
