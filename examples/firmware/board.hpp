#pragma once

#include <cstdint>

namespace board {

std::uint32_t milliseconds();
void write_byte(std::uint8_t byte);
/// Negative if none has come.
int read_byte();

/// The program, called once the board is set up.
[[noreturn]] void run();

}  // namespace board
