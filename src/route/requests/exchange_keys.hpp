#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "route/recent_frames.hpp"
#include "route/requests/exchange.hpp"

// The subjects, steps and contents by which an answer is matched with its request.
namespace mavloom::route::keys {

enum : Subject {
  probe_subject = parameter_list_subject + 1,
  flight_subject,
  mission_subject,
  file_subject,
  log_subject,
};
inline constexpr Subject first_command_subject = Subject{1} << 32U;
inline constexpr Subject first_message_subject = Subject{2} << 32U;

// The steps of a mission transfer. An item's number is added to the first two.
inline constexpr std::uint64_t item_request_step = 1U << 16U;
inline constexpr std::uint64_t item_step = 2U << 16U;
inline constexpr std::uint64_t item_count_step = 3U << 16U;

template <class T>
inline constexpr wire::MessageId id_of = T::message_spec.id;

inline std::uint64_t combine(std::uint64_t first, std::uint64_t second) {
  return (first ^ first >> 29U) * 0x9E3779B97F4A7C15 + second;
}

inline Subject parameter_subject(std::string_view name) {
  return std::hash<std::string_view>{}(name);
}

// The value of PARAM_SET or PARAM_VALUE, which starts the payload. It is read as bytes, because it
// may be an integer whose bytes look like a NaN.
inline std::uint64_t parameter_bytes(wire::Frame frame) {
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < sizeof(float); ++i) bytes = bytes << 8U | frame.payload_byte(i);
  return bytes;
}

template <class Extended>
std::uint64_t extended_bytes(const Extended& message) {
  return fingerprint(
      {reinterpret_cast<const std::uint8_t*>(&message.param_value), sizeof message.param_value});
}

inline Subject command_subject(msg::MavCmd id) {
  using enum msg::MavCmd;
  // These commands share a subject, because each replaces the effect of any other of them.
  constexpr std::array flight_commands = {do_set_mode,          do_set_standard_mode,
                                          nav_return_to_launch, nav_land,
                                          nav_vtol_land,        do_land_start,
                                          do_go_around,         nav_takeoff,
                                          nav_vtol_takeoff,     nav_loiter_unlim,
                                          nav_waypoint,         do_reposition,
                                          do_change_altitude,   do_orbit,
                                          do_figure_eight,      do_follow,
                                          do_pause_continue,    override_goto,
                                          mission_start,        nav_guided_enable};
  if (std::ranges::count(flight_commands, id) > 0) return flight_subject;
  return first_command_subject + static_cast<Subject>(id);
}

// The fields of the FTP header, and the opcodes of a burst and of replies.
inline constexpr std::size_t ftp_opcode_at = 3;
inline constexpr std::size_t ftp_answered_opcode_at = 5;
inline constexpr std::uint8_t ftp_burst = 15;
inline constexpr std::uint8_t first_ftp_reply = 128;

inline std::uint16_t ftp_sequence(const msg::FileTransferProtocol& packet) {
  return static_cast<std::uint16_t>(packet.payload[0] | packet.payload[1] << 8U);
}

// A dialect may give a known id to another message, which then reads as zeros.
template <class T>
T decoded(wire::Frame frame) {
  return frame.as<T>().value_or(T{});
}

}  // namespace mavloom::route::keys
