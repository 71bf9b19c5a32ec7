#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "route/requests/exchange.hpp"
#include "route/topology.hpp"

namespace mavloom::route {

/// The requests to one system that have gone up a group's links, and are not yet known to have
/// arrived or to be lost.
class OpenRequests {
 public:
  /// How long a frame may be under way in one direction: the limit on lag, and a margin.
  static constexpr Duration max_transit_time = std::chrono::seconds(32);
  static constexpr std::size_t capacity = 1024;

  struct Entry {
    Request request;
    MemberId member = 0;
    Instant sent_at;
    std::uint64_t number = 0;  ///< In the order of sending.
    /// Its sender went on to another write without waiting, and so expects an answer to each.
    bool is_pipelined = false;
    bool is_repeat = false;
    /// The vehicle has shown this write's value, so no older value is still to come down.
    bool is_value_seen = false;

    bool is_write() const { return request.kind == Request::Kind::write; }
  };

  /// The link that an answer's request went up.
  struct Match {
    MemberId likeliest = 0;
    std::optional<Instant> sent_at;  ///< Set only if exactly one request fits the answer.
  };

  void add(const Request& request, MemberId member, bool is_repeat, Instant now);
  template <class Predicate>
  void remove_if(Predicate predicate) {
    std::erase_if(entries_, predicate);
  }

  /// The links on which an earlier write that could undo `write` may still be under way.
  std::vector<MemberId> conflicts_with(const Request& write, Instant now) const;

  /// Finds the answer's request among those sent between `from` and `until`. `port` is the link
  /// that brought the answer, and is given only if the vehicle answers on the port where it was
  /// asked.
  std::optional<Match> match(const Answer& answer, Instant from, Instant until,
                             std::optional<MemberId> port) const;
  /// The first request after `from` that can have caused the answer. It is empty if there is none,
  /// or if such requests went up several links.
  std::optional<Entry> earliest_cause(const Answer& answer, Instant from) const;
  /// Marks the writes whose value the answer shows, unless a write that is ahead of them may yet
  /// bring another.
  void note_value(const Answer& answer);
  /// Closes the requests that went up the same link before `landed`. A link keeps its order, so
  /// they have arrived or are lost. `answer_member` is the link that brought the answer.
  void close_before(const Entry& landed, MemberId answer_member, Instant now);
  void close(const Entry& landed, MemberId answer_member, Instant now);
  /// Whether the answer may be `member`'s echo of a write that another link's echo has closed since
  /// `since`. Each such write accounts for one answer a link.
  bool take_second_echo(const Answer& answer, MemberId member, Instant since);
  /// Whether a link other than `member` has, after `since`, closed a request that can have caused
  /// the answer.
  bool is_closed_by_another(const Answer& answer, MemberId member, Instant since) const;

  const std::vector<Entry>& entries() const { return entries_; }

  /// Whether the answer is of the kind that the request expects, whatever value it shows.
  static bool fits(const Request& request, const Answer& answer);
  /// As `fits`, but also true if the request is for the parameter list and the answer may be part
  /// of it.
  static bool may_cause(const Request& request, const Answer& answer);

 private:
  struct Closed {
    Request request;
    MemberId answer_member = 0;
    Instant closed_at;
    std::vector<MemberId> also_echoed_by;
  };

  template <class Predicate>
  void close_if(MemberId answer_member, Instant now, Predicate is_over);
  static bool is_shown_by(const Entry& entry, const Answer& answer);

  std::vector<Entry> entries_;  ///< Oldest first.
  std::deque<Closed> closed_;   ///< Oldest first. Their answers may yet come down a slower link.
  std::uint64_t last_number_ = 0;
  /// For each link, when the latest write that was evicted for lack of room went up it.
  std::map<MemberId, Instant> forgotten_writes_;
};

}  // namespace mavloom::route
