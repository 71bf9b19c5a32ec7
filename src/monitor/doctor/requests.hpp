#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "mavloom/dialect/dialect.hpp"
#include "monitor/doctor/evidence.hpp"

namespace mavloom::monitor {

/// One message of a stream group, and how firmly a request for the group makes it expected.
struct GroupMember {
  wire::MessageId id = 0;
  Expectation expectation = Expectation::conditional;
};
using GroupMembers = std::vector<std::vector<GroupMember>>;

/// In the order of `schedule::ardupilot_groups()`.
GroupMembers group_members(const dialect::Dialect& dialect);

/// Follows the rates that stations ask for.
class Requests {
 public:
  struct Request {
    float hz = 0;
    Expectation expectation = Expectation::none;
    wire::Address station;
    Instant since;
    std::optional<float> replaced_hz;
  };

  static constexpr std::size_t max_requests = 4096;

  explicit Requests(const dialect::Dialect& dialect) : groups_(group_members(dialect)) {}

  /// Takes any frame. Returns an incident if it is a request that undoes another, or shows that a
  /// stream parameter has changed.
  std::optional<Incident> observe(wire::Frame frame, Instant now, Evidence& evidence);

  /// The standing request for a stream, or null.
  const Request* find(StreamName stream) const;
  /// The messages that `source` was asked for by name.
  std::vector<wire::MessageId> named_for(wire::Address source) const;

  /// Forgets the requests to a vehicle that has restarted, as the vehicle does.
  void forget(wire::Address vehicle);

  bool is_full() const { return requests_.size() >= max_requests; }
  /// Forgets the requests to each target that fails `is_there`. Broadcast requests are kept.
  void keep_for(const std::function<bool(wire::Address)>& is_there);

 private:
  std::optional<Incident> observe_parameter(wire::Frame frame, Evidence& evidence) const;
  std::optional<Incident> ask(StreamName stream, Request request, Evidence& evidence);
  std::optional<Incident> ask_group(wire::Frame frame, Instant now, Evidence& evidence);
  std::optional<Incident> ask_interval(wire::Frame frame, float id, float microseconds, Instant now,
                                       Evidence& evidence);

  GroupMembers groups_;
  std::map<StreamName, Request> requests_;  // The `source` is the request's target.
  // Acknowledgements do not say which interval they answer, unless only one is outstanding.
  wire::MessageId latest_named_ = 0;
  std::size_t unanswered_ = 0;
  bool is_answer_ambiguous_ = false;
};

}  // namespace mavloom::monitor
