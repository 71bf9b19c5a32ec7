// A download first tries ArduPilot's param.pck by FTP. Otherwise it requests the list, listens
// until that ends or pauses, and then asks for the missing indexes in batches. It starts again if
// the count or a name changes, and ends early if PX4 announces the hash of a known list.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/autopilot/parameters.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/parameter/file.hpp"
#include "service/gaps.hpp"
#include "service/messaging.hpp"
#include "service/parameter/codec.hpp"
#include "service/parameter/context.hpp"

namespace mavloom::service {
namespace {

class DownloadParametersTask final : public ParameterTask<ParameterList> {
 public:
  DownloadParametersTask(const SharedParameterContext& shared, ParameterList known,
                         Callbacks<ParameterList> callbacks, ParameterLane lane)
      : ParameterTask(shared, std::move(callbacks), lane), known_(std::move(known)) {}

 private:
  enum class Step : std::uint8_t { packed, yielding, asking, listening, filling_gaps };

  static constexpr std::size_t batch_size = 16;  // ArduPilot queues 20 reads.
  static constexpr int max_restarts = 8;

  // A vehicle paces its list, so a pause in it says little about the round trip.
  static constexpr Duration longest_pause = std::chrono::seconds(1);

  // This is the longest wait for another station to fetch the file, which takes 17 s on a link of
  // 2,400 B/s.
  static constexpr Duration longest_yield = std::chrono::seconds(18);

  // A vehicle that has not claimed FTP gets this long to begin the file.
  static constexpr Duration shortest_ftp_trial = std::chrono::seconds(4);

  Duration quiet_time() const override { return {}; }

  void begin() override {
    const ParameterOptions& options = context->options;
    if (options.extended || !options.use_packed || !context->has_ftp.value_or(true) ||
        !autopilot::has_packed_parameters(autopilot::family_of(context->autopilot))) {
      return ask_for_list();
    }
    read_packed();
  }

  void read_packed() {
    step_ = Step::packed;
    const auto on_done = [this, begun = now()](const Outcome<std::vector<std::uint8_t>>& file) {
      auto list = unpack_parameters_and_defaults(file.value);
      if (file && list && !list->parameters.empty()) {
        return finish(confirmed(), {.parameters = std::move(list->parameters),
                                    .defaults = std::move(list->defaults)});
      }
      const bool was_closed =
          file.cause == FailureKind::not_found || file.cause == FailureKind::busy;
      if (!was_closed || !has_packed_bytes_ || std::exchange(has_yielded_, true)) {
        return ask_for_list();
      }
      // ArduPilot gave the file to another station while our data was still in a router's queue.
      // That station needs about as long as we had. Taking the file back sooner would make it fall
      // back to the list, which is three times the size.
      step_ = Step::yielding;
      pause_ends_ = now() + std::min(now() - begun, longest_yield);
    };
    const auto on_progress = [this](Progress step) {
      has_packed_bytes_ = has_packed_bytes_ || step.done > 0;
      report(step);
    };
    const char* path =
        context->options.with_defaults ? "@PARAM/param.pck?withdefaults=1" : "@PARAM/param.pck";
    packed_ = FtpClient(host(), peer()).read(path, {on_done, on_progress});
    adopt(packed_);
    const Duration trial = std::max(shortest_ftp_trial, 4 * round_trip().timeout());
    pause_ends_ = context->has_ftp.has_value() ? never : now() + trial;
  }

  void ask_for_list() {
    step_ = Step::asking;
    send(context->list_request());
    retry.sent(now());
  }

  void on_reply(const ParameterReply& reply) override {
    if (step_ == Step::packed || step_ == Step::yielding || !reply.is_listed) return;
    if (reply.name == hash_name) return take_hash(reply);
    // INAV answers the request for its list with one blank value.
    if (reply.count == 0 && reply.name.empty() && gaps_.count() == 0)
      return finish(failed(FailureKind::unsupported, context->no_parameters_text()));
    if (reply.index >= reply.count) return take_change(reply);
    const bool has_changed =
        reply.count != gaps_.count() ||
        (!slots_[reply.index].name.empty() && slots_[reply.index].name != reply.name);
    if (has_changed && !restart(reply.count)) return;

    const bool was_asked_for = gaps_.is_asked_for(reply.index);
    const bool continues_list = reply.index == std::exchange(next_index_, reply.index + 1U);
    if (!gaps_.fill(reply.index)) {
      // Another station has started the list again, and our answers queue behind it.
      if (continues_list && ++repeats_ <= max_restarts * gaps_.count()) retry.progressed(now());
      return;
    }
    slots_[reply.index] = {reply.name, reply.value};
    report(gaps_.progress());
    if (was_asked_for) retry.answered(now());
    if (gaps_.is_complete()) return conclude();
    retry.progressed(now());
    if (!was_asked_for) {
      step_ = Step::listening;
      pause_ends_ = now() + std::max(longest_pause, round_trip().timeout());
    }
    if (was_asked_for ? gaps_.ends_batch(reply.index) : reply.index + 1 == reply.count)
      ask_for_gaps();
  }

  // ArduPilot's list grows or shrinks when a feature is switched, and all numbers then shift.
  bool restart(std::size_t count) {
    if (gaps_.count() != 0) {
      if (++restarts_ > max_restarts) {
        finish(
            failed(FailureKind::bad_reply, "the list of " + to_text(peer()) + " keeps changing"));
        return false;
      }
      send(context->list_request());
    }
    gaps_ = Gaps(count);
    slots_.assign(count, {});
    return true;
  }

  void take_hash(const ParameterReply& reply) {
    if (!reply.value) return;
    hash_ = static_cast<std::uint32_t>(reply.value->bits());
    if (hash_ != known_.hash || reply.count != known_.parameters.size()) return;
    send(with_value(addressed(msg::ParamSet{}, peer()),
                    {reply.name, *reply.value}));  // Echoing the hash stops the list.
    finish(confirmed(), std::move(known_));
  }

  // A value without an index announces a change, so it replaces the listed value.
  void take_change(const ParameterReply& reply) {
    const auto slot = std::ranges::find(slots_, reply.name, &Slot::name);
    if (slot != slots_.end()) slot->value = reply.value;
    hash_.reset();
  }

  void ask_for_gaps() {
    step_ = Step::filling_gaps;
    for (const std::size_t index : gaps_.next_batch(batch_size)) {
      if (index > INT16_MAX) return ask_for_list();
      send(context->read_request("", static_cast<std::int16_t>(index)));
    }
    retry.sent(now());
  }

  Instant deadline() const override {
    if (step_ == Step::packed)
      return has_packed_bytes_ || !packed_.is_running() ? never : pause_ends_;
    return step_ == Step::listening || step_ == Step::yielding ? pause_ends_ : retry.deadline();
  }

  void on_deadline() override {
    if (step_ == Step::packed) {
      packed_.abandon();
      return ask_for_list();
    }
    if (step_ == Step::yielding) return read_packed();
    if (step_ == Step::listening || !retry.is_exhausted(now())) {
      return step_ == Step::asking ? ask_for_list() : ask_for_gaps();
    }
    const Progress got = gaps_.progress();
    finish(failed(FailureKind::no_answer,
                  got.total == 0 ? to_text(peer()) + " sent no parameters"
                                 : fmt::format("{} fell silent after {} of {} parameters",
                                               to_text(peer()), got.done, got.total)));
  }

  void conclude() {
    ParameterList list{.hash = hash_};
    std::string remark;
    for (Slot& slot : slots_) {
      if (!slot.value) {
        return finish(failed(FailureKind::bad_reply,
                             slot.name + " came with a value that its type cannot have"));
      }
      if (context->may_be_rounded(*slot.value)) remark += (remark.empty() ? "" : ", ") + slot.name;
      list.parameters.push_back({std::move(slot.name), std::move(*slot.value)});
    }
    finish(confirmed(remark.empty() ? "" : "these came as floats, and may be rounded: " + remark),
           std::move(list));
  }

  struct Slot {
    std::string name;
    std::optional<ParameterValue> value;
  };

  ParameterList known_;
  Step step_ = Step::packed;
  Operation packed_;
  Gaps gaps_;
  std::vector<Slot> slots_;
  std::optional<std::uint32_t> hash_;
  Instant pause_ends_ = never;
  int restarts_ = 0;
  std::size_t next_index_ = 0;
  std::size_t repeats_ = 0;
  bool has_packed_bytes_ = false;
  bool has_yielded_ = false;
};

}  // namespace

Operation download_parameters(const SharedParameterContext& context, ParameterList known,
                              Callbacks<ParameterList> callbacks, ParameterLane lane) {
  return context->host.start(std::make_unique<DownloadParametersTask>(context, std::move(known),
                                                                      std::move(callbacks), lane));
}

}  // namespace mavloom::service
