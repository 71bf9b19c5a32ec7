#pragma once

#include <cstdint>
#include <optional>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/frame.hpp"

// Requests to a vehicle and its answers, as far as a group must understand them.
namespace mavloom::route {

/// What a request is about: one parameter, the way of flying, the mission. Two different writes of
/// one subject can undo each other.
using Subject = std::uint64_t;

/// Requests for the parameter list, or for an entry by its index. Any value answers them.
inline constexpr Subject parameter_list_subject = 1;

struct Request {
  enum class Kind : std::uint8_t {
    probe,     ///< It changes nothing, and its answer names it.
    read,      ///< It changes nothing but the state of a transfer.
    write,     ///< It changes something that lasts.
    setpoint,  ///< The next one replaces it.
    other,     ///< It may change something, and nothing more is known.
  };
  enum class Answered : std::uint8_t { singly, in_bulk, not_at_all };
  enum class Part : std::uint8_t { whole, opening, piece };

  Kind kind = Kind::other;
  Subject subject = 0;
  std::uint64_t step = 0;              ///< Which of its subject's answers it draws.
  std::uint64_t content = 0;           ///< The same for each try.
  std::optional<std::uint16_t> index;  ///< Of the one entry of the parameter list that it asks for.
  std::uint8_t component = 0;
  Answered answered = Answered::singly;
  Part part = Part::whole;  ///< Of an upload.
  /// An autopilot keeps a transfer for each of its ports, so a transfer should keep to one link.
  bool is_transfer = false;
  bool is_repeatable = false;      ///< The router may send it a second time.
  bool is_undone_by_copy = false;  ///< As creating a file is, which empties it.
  bool is_recovery = false;
  bool is_lone_target = false;  ///< A setpoint that is also sent singly, as an order to go there.
};

struct Answer {
  Subject subject = 0;
  std::optional<std::uint64_t> step;     ///< Empty if it may answer any.
  std::optional<std::uint64_t> content;  ///< The write that it shows to have landed.
  std::optional<std::uint16_t> index;    ///< Of a parameter in the list.
  std::uint8_t component = 0;
  bool is_proof = true;   ///< False if a vehicle also sends it unasked.
  bool is_bulk = false;   ///< One request draws many.
  bool confirms = false;  ///< A client could take it for the outcome of another write.
  bool is_echo = false;   ///< Of a probe.
};

/// Empty for what asks nothing, such as a heartbeat, telemetry or an answer. `vehicle` is the
/// heartbeat of the system that it is for.
std::optional<Request> request_in(wire::Frame frame, const msg::Heartbeat& vehicle);

std::optional<Answer> answer_in(wire::Frame frame);

}  // namespace mavloom::route
