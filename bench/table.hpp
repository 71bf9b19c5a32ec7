#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string>
#include <string_view>

// Each benchmark prints rows of one table, which scripts/bench.sh heads and aligns.
namespace mavloom::bench {

/// What mavloom is measured beside, in the same run and the same unit.
struct Peer {
  std::string_view name;
  double value = 0;
};

inline std::string figure_text(double value, std::string_view unit) {
  constexpr double least_without_decimals = 100;
  return value < least_without_decimals ? fmt::format("{:.3g} {}", value, unit)
                                        : fmt::format("{:.0f} {}", value, unit);
}

inline void print_cells(std::string_view work, std::string_view ours, std::string_view peer = {},
                        std::string_view theirs = {}, std::string_view ratio = {}) {
  fmt::print("{}\t{}\t{}\t{}\t{}\n", work, ours, peer, theirs, ratio);
  std::fflush(stdout);
}

inline void print_row(std::string_view work, double value, std::string_view unit) {
  print_cells(work, figure_text(value, unit));
}

inline void print_row(std::string_view work, double value, std::string_view unit, Peer peer) {
  const std::string ratio = value < peer.value ? fmt::format("{:.1f}x less", peer.value / value)
                                               : fmt::format("{:.1f}x more", value / peer.value);
  print_cells(work, figure_text(value, unit), peer.name, figure_text(peer.value, unit), ratio);
}

}  // namespace mavloom::bench
