#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "route/groups/uplinks.hpp"
#include "route/requests/open_requests.hpp"

namespace mavloom::route {

/// Decides for one system behind a group which link a request takes, and which answers may pass.
///
/// A request goes up one link, because a link keeps its order, so an earlier write cannot arrive
/// after a later one and undo it. When the link changes, a write is refused for as long as a
/// different write to the same subject may still be under way on the old link. A return, landing or
/// disarming, called a "recovery", is never refused.
class Dispatcher {
 public:
  static constexpr std::size_t max_subjects = 4096;
  /// How long a request waits for an answer before another link is tried.
  static constexpr Duration retry_delay = std::chrono::seconds(1);

  using Members = std::vector<MemberId>;  ///< The most preferred first.
  /// Offers the frame to a link, and returns whether that took it.
  using Send = std::function<bool(MemberId)>;

  enum class Outcome : std::uint8_t {
    sent,
    sent_first,  ///< Sent for the first time, and worth a second try if no answer comes.
    refused,
    not_yet,  ///< The second try must wait, as no other link is better yet.
  };

  Dispatcher() = default;
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher() = default;

  Downlinks& downlinks() { return downlinks_; }
  void forget(MemberId member);

  Outcome dispatch(Request request, const Members& members, bool is_signed, const Send& send,
                   Instant now);
  /// Sends the subject's latest request again, if it is still unanswered and another link is
  /// better.
  Outcome try_again(Subject subject, const Members& members, const Send& send, Instant now);

  /// Learns from an answer that has come down `member` and is no copy, and decides whether it
  /// passes.
  OptionalDrop judge(const Answer& answer, MemberId member, Instant now);
  /// Whether an earlier write has just arrived after the subject's recovery, and may have undone
  /// it.
  bool is_recovery_undone(Subject subject) const;

 private:
  struct History {
    Request latest;
    std::optional<MemberId> member;  ///< The link that the latest request took.
    Instant on_member_since;
    Instant last_asked = Instant::min();
    Instant last_sent;
    Instant unanswered_since = never;  ///< When the oldest unanswered request went up `member`.
    Instant last_answered;
    MemberId last_answer_member = 0;
    std::optional<std::uint64_t> last_value;

    std::optional<Request> last_write;
    Instant last_write_at;
    /// The one link that `last_write` took. Empty if it was refused, or took several.
    std::optional<MemberId> write_member;
    bool is_write_refused = false;
    bool was_sent_despite_conflict =
        false;  ///< The latest request was sent although an earlier write could undo it.
    bool is_recovery_undone = false;

    std::uint64_t upload = 0;  ///< Stands for the content of all the frames of the present upload.
    /// The content of the upload's opening, until a piece follows it.
    std::optional<std::uint64_t> opening;

    /// Whether the answer shows the value that was last seen, and no write is about to change that.
    bool is_settled_value(const Answer& answer) const {
      return answer.content && answer.content == last_value &&
             (!last_write || last_write->content == answer.content);
    }
  };

  History& history_of(Subject subject, Instant now);
  void expire(Instant now);
  void number_upload(Request& request, History& history);

  Outcome send_request(const Request& request, History& history, Members members, bool is_repeat,
                       const Send& send, Instant now);
  /// The links that the write goes up, the main one first. It is empty if the write must be
  /// refused.
  Members links_for_write(const Request& write, const History& history, MemberId chosen,
                          const Members& members, bool is_repeat, Instant now) const;
  void record(const Request& request, MemberId member, bool is_repeat, Instant now);
  void send_probe(const Request& probe, Members members, const Send& send, Instant now);
  void send_stream(const Request& request, bool may_take_several, Members members, const Send& send,
                   Instant now);

  MemberId choose(const Request& request, const History& history, const Members& members,
                  Instant now) const;
  MemberId best_of(const Members& members, Request::Kind kind, std::optional<MemberId> present,
                   Instant now) const;

  Instant time_of_leaving(MemberId member, const History* history, Instant now) const;
  OptionalDrop settle(const Answer& answer, const History* history, MemberId member,
                      Instant asked_after, Instant now);
  void credit(History& history, MemberId member, Instant now);
  bool is_overtaken(const Answer& answer, const History* history, MemberId member,
                    Instant left_at) const;
  bool is_late(const History& history, MemberId member, Instant left_at, Instant now) const;
  bool is_contested(const Answer& answer, const History& history, Instant asked_after,
                    Instant now) const;
  bool is_contested_by(const OpenRequests::Entry& entry, const Answer& answer,
                       const History& history, Instant now) const;

  Downlinks downlinks_;
  Uplinks uplinks_{downlinks_};
  OpenRequests open_;
  std::unordered_map<Subject, History> histories_;
  /// For each link, a lower bound on when the frames still to come down it left the vehicle.
  std::map<MemberId, Instant> left_after_;
  std::optional<MemberId> stream_member_;
  std::uint64_t last_upload_ = 0;
};

}  // namespace mavloom::route
