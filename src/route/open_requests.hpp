#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "route/exchange.hpp"
#include "route/topology.hpp"

namespace mavloom::route {

/// The requests to one system that have gone up a group's links, and are not known to have landed
/// or to be lost.
class OpenRequests {
 public:
  /// How long a frame may be under way in one direction: the limit on lag, and a margin.
  static constexpr Duration longest_flight = std::chrono::seconds(32);
  static constexpr std::size_t capacity = 1024;

  struct Entry {
    Request request;
    MemberId member = 0;
    Instant sent_at;
    /// Its link fell silent and was left. What that link carries later may overtake this.
    bool is_stranded = false;

    bool is_write() const { return request.kind == Request::Kind::write; }
  };

  /// The links on which a write could still be undone.
  struct Conflicts {
    std::vector<MemberId> members;
    bool is_stranded = false;
  };

  /// Where the request that drew an answer went.
  struct Match {
    MemberId likeliest = 0;
    /// The earliest that it can be. Empty if it may have gone up either of two links.
    std::optional<Entry> earliest;
    bool is_certain = false;  ///< It can be no other.
  };

  void add(const Request& request, MemberId member, Instant now);
  void strand(MemberId member);
  template <class Predicate>
  void remove_if(Predicate predicate) {
    std::erase_if(entries_, predicate);
  }

  Conflicts conflicts_with(const Request& write, Instant now) const;

  /// `left_at` is when the answer left the vehicle.
  std::optional<Match> match(const Answer& answer, Instant left_at) const;
  /// A link keeps its order, so what went up it before a request that has landed is over.
  void close_before(const Entry& landed);
  /// Closes one of the requests that `match` found on a single link.
  void close_one(const Answer& answer, Instant left_at);

  const std::vector<Entry>& entries() const { return entries_; }

  /// Whether the answer is of the kind that the request draws, whatever value it shows.
  static bool fits(const Request& request, const Answer& answer);

 private:
  static bool may_have_drawn(const Entry& entry, const Answer& answer, Instant left_at);
  static bool is_shown_by(const Entry& entry, const Answer& answer);

  std::vector<Entry> entries_;  ///< Oldest first.
  /// For each link, when the latest write that had to give way for lack of room went up it.
  std::map<MemberId, Instant> forgotten_writes_;
};

}  // namespace mavloom::route
