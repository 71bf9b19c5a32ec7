// Start-up, clock and UART of Arm's MPS2 board with a Cortex-M4.

#include <algorithm>

#include "board.hpp"

using Handler = void (*)();

// From mps2.ld.
extern "C" std::uint32_t data_image[], data_begin[], data_end[], zeros_begin[], zeros_end[];
extern "C" Handler constructors_begin[], constructors_end[];

namespace {

constexpr std::uint32_t clock_hz = 25'000'000;
constexpr std::uintptr_t coprocessor_access = 0xE000ED88;
constexpr std::uintptr_t tick_control = 0xE000E010;
constexpr std::uintptr_t tick_reload = 0xE000E014;
constexpr std::uintptr_t uart_data = 0x40004000;
constexpr std::uintptr_t uart_state = 0x40004004;
constexpr std::uintptr_t uart_control = 0x40004008;
constexpr std::uintptr_t uart_divider = 0x40004010;
constexpr std::uint32_t transmitter_full = 1;
constexpr std::uint32_t receiver_full = 2;

volatile std::uint32_t ticks = 0;

volatile std::uint32_t& device(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void on_tick() { ticks = ticks + 1; }

}  // namespace

extern "C" void on_reset() {
  device(coprocessor_access) = 0xFU << 20U;  // The floating-point unit.
  std::copy_n(data_image, data_end - data_begin, data_begin);
  std::fill(zeros_begin, zeros_end, 0);
  std::for_each(constructors_begin, constructors_end, [](Handler construct) { construct(); });
  device(uart_divider) = clock_hz / 57600;
  device(uart_control) = 3;
  device(tick_reload) = clock_hz / 1000 - 1;
  device(tick_control) = 7;
  board::run();
}

// The vector table, after the stack's address.
extern const Handler vectors[15];
[[gnu::section(".vectors")]] const Handler vectors[15] = {on_reset, {}, {}, {}, {}, {}, {},     {},
                                                          {},       {}, {}, {}, {}, {}, on_tick};

std::uint32_t board::milliseconds() { return ticks; }

void board::write_byte(std::uint8_t byte) {
  while ((device(uart_state) & transmitter_full) != 0) {
  }
  device(uart_data) = byte;
}

int board::read_byte() {
  return (device(uart_state) & receiver_full) != 0 ? static_cast<int>(device(uart_data)) : -1;
}
