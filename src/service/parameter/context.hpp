#pragma once

#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/parameter/encoding_evidence.hpp"

namespace mavloom::service {

/// A value or an error, whichever message brought it.
struct ParameterReply {
  std::string name;
  std::optional<ParameterValue> value;  ///< Empty if its type cannot be read.
  std::uint16_t index = 0;
  std::uint16_t count = 0;
  std::optional<Completion> refusal;
  bool is_listed = false;  ///< It has an index and a count.
  bool is_in_progress = false;
};

/// What a client's operations share: the messages that its peer speaks, and what is known of it.
struct ParameterContext {
  Host& host;
  Peer peer;
  msg::MavAutopilot autopilot;
  ParameterOptions options;
  EncodingEvidence evidence;  ///< Gathered while the encoding is unknown.
  bool is_prepared = false;
  std::optional<bool> has_ftp;  // Empty if the vehicle did not say.
  Instant disarmed_until{};     ///< Until then, its last heartbeat shows the peer to be disarmed.

  static std::vector<wire::MessageId> wanted_ids();

  void note_heartbeat(const msg::Heartbeat& heartbeat, Instant heard_at);

  /// Asks for the capabilities, and then calls `then`.
  Operation prepare(std::function<void()> then);

  /// Until the encoding is known, integers are read as their bytes, and must be read again from
  /// `evidence`.
  bool knows_encoding() const { return options.encoding || options.extended; }
  std::string unknown_encoding_text() const;
  std::string no_parameters_text() const;

  std::optional<ParameterReply> read(wire::Frame frame);
  Packet list_request() const;
  Packet read_request(std::string_view name, std::int16_t index = -1) const;
  Result<Packet> write_request(const Parameter& parameter) const;

  /// Whether a cast may have changed this value on its way here.
  bool may_be_rounded(const ParameterValue& value) const;
};

using SharedParameterContext = std::shared_ptr<ParameterContext>;

/// An operation takes the parameter lane. Its steps take none, since their parent holds it.
enum class ParameterLane : std::uint8_t { own, parents };

template <class T>
class ParameterTask : public Task<T> {
 protected:
  ParameterTask(const SharedParameterContext& shared, Callbacks<T> callbacks, ParameterLane lane)
      : Task<T>(shared->host, shared->peer, ParameterContext::wanted_ids(), std::move(callbacks),
                lane == ParameterLane::own ? "parameters" : ""),
        context(shared) {}

  /// Starts the work, after the capabilities have been asked for.
  virtual void begin() = 0;
  virtual void on_reply(const ParameterReply& /*reply*/) {}

  Instant deadline() const override { return retry.deadline(); }
  Duration quiet_time() const override { return this->time_for_late_answers(); }

  SharedParameterContext context;
  Retry retry = this->make_retry();

 private:
  // A parameter's value is the same whoever asked for it.
  bool relies_on_addressed_answers() const final { return false; }

  void on_start() final {
    const auto go_on = [this] {
      has_begun_ = true;
      begin();
    };
    if (context->is_prepared || context->options.extended) return go_on();
    this->adopt(context->prepare(go_on));
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) final {
    if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
      return context->note_heartbeat(*heartbeat, this->now());
    }
    if (!has_begun_) return;
    if (const auto reply = context->read(frame)) on_reply(*reply);
  }

  bool has_begun_ = false;
};

Operation download_parameters(const SharedParameterContext& context, ParameterList known,
                              Callbacks<ParameterList> callbacks, ParameterLane lane);
Operation download_decoded_parameters(const SharedParameterContext& context, ParameterList known,
                                      Callbacks<ParameterList> callbacks, ParameterLane lane);
Operation write_parameters(const SharedParameterContext& context, std::vector<Parameter> parameters,
                           Callbacks<std::vector<Outcome<Parameter>>> callbacks,
                           ParameterLane lane);

}  // namespace mavloom::service
