#pragma once

#include <cstdint>
#include <optional>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/frame.hpp"

// Requests to a vehicle and its answers, as far as a group must understand them.
namespace mavloom::route {

/// What a request is about, such as one parameter, the flight mode or the mission. Two different
/// writes to one subject can undo each other.
using Subject = std::uint64_t;

/// Requests for the parameter list, or for an entry by its index. Any value answers them.
inline constexpr Subject parameter_list_subject = 1;

struct Request {
  enum class Kind : std::uint8_t {
    probe,     ///< It changes nothing, and its answer identifies it: TIMESYNC or PING.
    read,      ///< It changes nothing but the state of a transfer.
    write,     ///< It changes something that lasts.
    setpoint,  ///< The next one replaces it.
    other,     ///< It may change something, and nothing more is known.
  };
  enum class Answered : std::uint8_t { singly, in_bulk, not_at_all };
  enum class Part : std::uint8_t { whole, opening, piece };

  Kind kind = Kind::other;
  Subject subject = 0;
  std::uint64_t step = 0;              ///< Which of its subject's answers it expects.
  std::uint64_t content = 0;           ///< A hash of what it asks, equal for each try.
  std::optional<std::uint16_t> index;  ///< The index of the parameter, if it asks for one so.
  std::uint8_t component = 0;
  Answered answered = Answered::singly;
  Part part = Part::whole;  ///< Which part of an upload it is.
  /// An autopilot keeps a transfer for each of its ports, so a transfer should keep to one link.
  bool is_transfer = false;
  bool is_repeatable = false;      ///< The router may send it a second time.
  bool is_undone_by_copy = false;  ///< A late copy does harm, as creating a file again empties it.
  bool is_recovery = false;        ///< It makes the vehicle return, land or disarm.
  /// A setpoint that stations also send once, as an order to go there.
  bool is_lone_target = false;
};

struct Answer {
  Subject subject = 0;
  std::optional<std::uint64_t> step;     ///< Empty if it may answer any.
  std::optional<std::uint64_t> content;  ///< The value that it shows, as a write's `content`.
  std::optional<std::uint16_t> index;    ///< Of a parameter in the list.
  std::uint8_t component = 0;
  bool is_proof = true;   ///< False if a vehicle also sends it unasked.
  bool is_bulk = false;   ///< One request causes many such answers.
  bool confirms = false;  ///< A client could take it for the outcome of another write.
  bool is_echo = false;   ///< It answers a probe.
};

/// What a frame asks of a vehicle. It is empty for a frame that asks nothing, such as a heartbeat,
/// telemetry or an answer. `vehicle` is the heartbeat of the frame's target.
std::optional<Request> request_in(wire::Frame frame, const msg::Heartbeat& vehicle);

std::optional<Answer> answer_in(wire::Frame frame);

}  // namespace mavloom::route
