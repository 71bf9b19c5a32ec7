#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "analysis/scripted_flight.hpp"

// Each of these writes the moments of a flight, ten a second, in one format.

namespace mavloom::analysis::scribes {

std::string tlog_of(std::span<const Moment> moments, const Staging& staging);
std::string dataflash_of(std::span<const Moment> moments, const Staging& staging);
std::string ulog_of(std::span<const Moment> moments, const Staging& staging);

inline constexpr double script_epoch = 1.7e9;
inline constexpr int first_tick = 100;
inline constexpr double radian = 57.29577951308232;

struct Cell {
  std::string_view name;
  double value;
};
using Cells = std::initializer_list<Cell>;

template <class Value>
void must(const Result<Value>& result) {
  if (!result) throw std::logic_error(result.error().message);
}

inline double bit(bool flag) { return flag ? 1 : 0; }
inline double latitude_of(const Moment& now) { return 47 + now.north / 111'195; }
inline std::uint64_t microseconds_of(const Moment& now) {
  return std::llround((now.time - now.boot_time) * 1e6);
}

template <class Scribe>
std::string write_down(std::span<const Moment> moments, const Staging& staging) {
  std::string bytes;
  Scribe scribe(bytes, staging);
  int tick = first_tick;
  for (const Moment& now : moments) scribe.write(now, tick++);
  return bytes;
}

}  // namespace mavloom::analysis::scribes
