#include "service/parameter/context.hpp"

#include <fmt/core.h>

#include <cmath>

#include "mavloom/autopilot/parameters.hpp"
#include "mavloom/messages/param_error.hpp"
#include "mavloom/messages/param_ext_ack.hpp"
#include "mavloom/messages/param_ext_request_list.hpp"
#include "mavloom/messages/param_ext_request_read.hpp"
#include "mavloom/messages/param_ext_set.hpp"
#include "mavloom/messages/param_ext_value.hpp"
#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "service/messaging.hpp"
#include "service/parameter/codec.hpp"

namespace mavloom::service {
namespace {

std::optional<ParameterEncoding> encoding_of(msg::MavProtocolCapability flags,
                                             const ParameterContext& context) {
  if (has(flags, msg::MavProtocolCapability::param_encode_bytewise))
    return ParameterEncoding::bytewise;
  if (has(flags, msg::MavProtocolCapability::param_encode_c_cast)) return ParameterEncoding::cast;
  // A payload may name the autopilot that it was made for, and still encode in its own way.
  const auto casts = autopilot::casts_integer_parameters(autopilot::family_of(context.autopilot));
  if (!casts || context.peer.component() > 1) return std::nullopt;
  return *casts ? ParameterEncoding::cast : ParameterEncoding::bytewise;
}

template <class Message>
ParameterReply listed_reply(const Message& message, std::optional<ParameterValue> value) {
  return {std::string(message.param_id.view()),
          std::move(value),
          message.param_index,
          message.param_count,
          std::nullopt,
          true};
}

std::optional<ParameterReply> extended_reply(wire::Frame frame, const Peer& peer) {
  if (const auto value = frame.as<msg::ParamExtValue>()) {
    return listed_reply(*value, decode_extended(value->param_value, type_in(*value)));
  }
  const auto ack = frame.as<msg::ParamExtAck>();
  if (!ack) return std::nullopt;
  ParameterReply reply{std::string(ack->param_id.view()),
                       decode_extended(ack->param_value, type_in(*ack))};
  reply.is_in_progress = ack->param_result == msg::ParamAck::in_progress;
  if (ack->param_result != msg::ParamAck::accepted && !reply.is_in_progress) {
    reply.refusal =
        failed(FailureKind::refused, fmt::format("{} refused {}: {}", to_text(peer), reply.name,
                                                 in_words(ack->param_result, "PARAM_ACK_")));
  }
  return reply;
}

Result<> check_harmless(const Parameter& parameter, const ParameterContext& context) {
  const autopilot::Family family = autopilot::family_of(context.autopilot);
  const bool is_number = parameter.value.type() != ParameterType::text;
  if (is_number && !std::isfinite(parameter.value.number())) {
    if (autopilot::takes_only_finite_parameters(family)) {
      return fail(ErrorCode::unsupported, "this autopilot takes only finite numbers");
    }
    if (!context.options.force) {
      return fail(ErrorCode::refused, parameter.value.to_text() +
                                          " is no finite number, and is written only with --force");
    }
  }
  const auto kept = autopilot::kept_parameter(family, parameter.name);
  if (!kept || !kept->is_destructive || context.options.force) return {};
  return fail(ErrorCode::refused,
              fmt::format("it {}, and is written only with --force", kept->reason));
}

}  // namespace

std::vector<wire::MessageId> ParameterContext::wanted_ids() {
  return ids_of<msg::ParamValue, msg::ParamError, msg::ParamExtValue, msg::ParamExtAck,
                msg::Heartbeat>();
}

void ParameterContext::note_heartbeat(const msg::Heartbeat& heartbeat, Instant heard_at) {
  constexpr Duration believed_for = std::chrono::milliseconds(2500);  // One heartbeat may be lost.
  disarmed_until = is_armed(heartbeat) ? Instant{} : heard_at + believed_for;
}

Operation ParameterContext::prepare(std::function<void()> then) {
  const auto on_done = [this,
                        then = std::move(then)](const Outcome<msg::AutopilotVersion>& version) {
    is_prepared = true;
    if (version) has_ftp = has(version.value.capabilities, msg::MavProtocolCapability::ftp);
    if (!options.encoding) options.encoding = encoding_of(version.value.capabilities, *this);
    then();
  };
  const bool has_fallback = options.encoding || encoding_of({}, *this);
  return DiscoveryClient(host, peer).version({on_done}, {.max_tries = has_fallback ? 3 : 6});
}

std::string ParameterContext::unknown_encoding_text() const {
  return to_text(peer) +
         " does not show how it encodes integers; name the encoding with --encoding";
}

std::string ParameterContext::no_parameters_text() const {
  return to_text(peer) + " says that it has no parameters over MAVLink";
}

std::optional<ParameterReply> ParameterContext::read(wire::Frame frame) {
  if (const auto error = frame.as<msg::ParamError>()) {
    if (error->error == msg::MavParamError::no_error) return std::nullopt;
    const bool is_absent = error->error == msg::MavParamError::does_not_exist;
    const std::string name(error->param_id.view());
    return ParameterReply{
        .name = name,
        .refusal = failed(is_absent ? FailureKind::not_found : FailureKind::refused,
                          fmt::format("{} refused {}: {}", to_text(peer), name,
                                      in_words(error->error, "MAV_PARAM_ERROR_")))};
  }
  if (options.extended) return extended_reply(frame, peer);
  const auto message = frame.as<msg::ParamValue>();
  if (!message) return std::nullopt;
  const bool is_hash = message->param_id == hash_name;
  const auto type = static_cast<ParameterType>(type_in(*message));
  if (!options.encoding && !is_hash && is_plain(type) && type != ParameterType::real32) {
    evidence.add(std::string(message->param_id.view()), message->param_value, type);
  }
  const auto encoding =
      is_hash || !options.encoding ? ParameterEncoding::bytewise : *options.encoding;
  return listed_reply(*message, decode_plain(message->param_value, type_in(*message), encoding));
}

Packet ParameterContext::list_request() const {
  if (options.extended) return addressed(msg::ParamExtRequestList{}, peer);
  return addressed(msg::ParamRequestList{}, peer);
}

Packet ParameterContext::read_request(std::string_view name, std::int16_t index) const {
  if (options.extended)
    return msg::ParamExtRequestRead{peer.system(), peer.component(), name, index};
  return msg::ParamRequestRead{peer.system(), peer.component(), name, index};
}

Result<Packet> ParameterContext::write_request(const Parameter& parameter) const {
  const ParameterValue& value = parameter.value;
  if (const Result<> checked = check_parameter_name(parameter.name); !checked)
    return fail(checked.error());
  if (const auto fits = value.as(value.type()); !fits) return fail(fits.error());
  if (const Result<> safe = check_harmless(parameter, *this); !safe) return fail(safe.error());
  if (options.extended) return with_value(addressed(msg::ParamExtSet{}, peer), parameter);
  if (!is_plain(value.type())) {
    return fail(ErrorCode::unsupported,
                fmt::format("only an extended parameter can be a {}", name_of(value.type())));
  }
  if (!options.encoding && value.is_integer() && value.bits() != 0) {
    return fail(ErrorCode::refused, unknown_encoding_text());
  }
  if (options.encoding == ParameterEncoding::cast && !survives_cast(value)) {
    return fail(ErrorCode::unsupported,
                fmt::format("{} cannot be sent exactly, since {} takes integers as 32-bit floats",
                            value.to_text(), to_text(peer)));
  }
  return with_value(addressed(msg::ParamSet{}, peer), parameter,
                    options.encoding.value_or(ParameterEncoding::bytewise));
}

bool ParameterContext::may_be_rounded(const ParameterValue& value) const {
  return !options.extended && options.encoding == ParameterEncoding::cast && value.is_integer() &&
         std::abs(value.number()) >= 0x1p24;
}

}  // namespace mavloom::service
