#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

#include "mavloom/wire/frame.hpp"

namespace mavloom::fuzz {

struct Target {
  std::string_view name;
  void (*run)(wire::Bytes input);
};

std::span<const Target> all_targets();

/// Stops the program, which is how a fuzzer learns of a fault.
inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "Broken promise: %s\n", promise);
  std::abort();
}

inline std::string_view text_of(wire::Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Deals out an input. Past its end it gives zeros.
class Input {
 public:
  explicit Input(wire::Bytes bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  wire::Bytes rest() const { return rest_; }
  std::uint8_t byte() { return empty() ? 0 : take(1)[0]; }
  wire::Bytes take(std::size_t count) {
    const wire::Bytes taken = rest_.first(std::min(count, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  /// A frame with a good checksum, which a fuzzer could not find by itself.
  wire::FrameBuffer frame();

 private:
  wire::Bytes rest_;
};

// links.cpp
void frames(wire::Bytes input);
void router(wire::Bytes input);

// logs.cpp
void tlog(wire::Bytes input);
void raw_capture(wire::Bytes input);
void packed_log(wire::Bytes input);
void dataflash(wire::Bytes input);
void text_log(wire::Bytes input);
void ulog(wire::Bytes input);

// files.cpp
void dialect_xml(wire::Bytes input);
void configuration(wire::Bytes input);
void link_spelling(wire::Bytes input);
void parameter_file(wire::Bytes input);
void mission_file(wire::Bytes input);

// expression.cpp
void expression(wire::Bytes input);

// metadata.cpp
void metadata(wire::Bytes input);

// parameter_documentation.cpp
void parameter_metadata(wire::Bytes input);
void pdef_xml(wire::Bytes input);

// services.cpp
void commands(wire::Bytes input);
void parameters(wire::Bytes input);
void missions(wire::Bytes input);
void ftp(wire::Bytes input);
void log_transfers(wire::Bytes input);
void small_services(wire::Bytes input);

}  // namespace mavloom::fuzz
