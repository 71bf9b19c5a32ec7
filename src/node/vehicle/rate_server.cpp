#include "node/vehicle/rate_server.hpp"

#include <algorithm>
#include <cmath>

#include "mavloom/messages/message_interval.hpp"
#include "mavloom/messages/request_data_stream.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {
namespace {

using msg::MavCmd;
using msg::MavResult;
using service::CommandRequest;

std::optional<wire::MessageId> id_in_parameter(double parameter) {
  if (!(parameter >= 0 && parameter <= 0xFFFFFF)) return std::nullopt;
  return static_cast<wire::MessageId>(parameter);
}

}  // namespace

RateServer::RateServer(service::Host& host, service::CommandServer& commands, Streamer& streamer,
                       const Topics& topics)
    : Service(host, service::ids_of<msg::RequestDataStream>()),
      streamer_(streamer),
      topics_(topics) {
  commands.handle(MavCmd::set_message_interval, [this](auto& request) { set_interval(request); });
  commands.handle(MavCmd::get_message_interval,
                  [this](auto& request) { send_interval(request, request.command().params[0]); });
  commands.handle(MavCmd::request_message, [this](auto& request) { send_message(request); });
  commands.handle(MavCmd::control_high_latency,
                  [this](auto& request) { switch_high_latency(request); });
}

bool RateServer::can_send(wire::MessageId id) const {
  return topics_.has(id) || id == msg::HighLatency2::message_spec.id;
}

void RateServer::on_frame(wire::Frame frame, const service::Peer& from) {
  const auto request = frame.as<msg::RequestDataStream>();
  const PeerFeed* feed = streamer_.feed(peer_of(from.channel));
  if (!request || feed == nullptr) return;
  for (const auto id : members_of_group(static_cast<std::uint8_t>(request->req_stream_id))) {
    streamer_.set_rate(feed->output().link().id, id,
                       request->start_stop != 0 ? request->req_message_rate : 0);
  }
}

// A rate is denied if the message would not be sent at it.
void RateServer::set_interval(const CommandRequest& request) {
  const auto id = id_in_parameter(request.command().params[0]);
  const double interval_us = request.command().params[1];
  const PeerFeed* feed = streamer_.feed(peer_of(request.from().channel));
  if (!id || feed == nullptr || !std::isfinite(interval_us)) {
    return request.answer(MavResult::denied);
  }
  std::optional<double> hz;
  if (interval_us != 0) hz = interval_us < 0 ? 0 : 1e6 / interval_us;
  if (hz > 0 && (!can_send(*id) || hz > max_stream_hz || hz < min_stream_hz ||
                 !feed->output().carries(*id))) {
    return request.answer(MavResult::denied);
  }
  if (can_send(*id)) streamer_.set_rate(feed->output().link().id, *id, hz);
  request.accept();
}

void RateServer::send_interval(const CommandRequest& request, double message) {
  const auto id = id_in_parameter(message);
  const PeerFeed* feed = streamer_.feed(peer_of(request.from().channel));
  if (!id || *id > UINT16_MAX || feed == nullptr) return request.answer(MavResult::denied);

  // An interval of 0 means "not available". It is also given for a stream that sends every sample.
  msg::MessageInterval reply{.message_id = static_cast<std::uint16_t>(*id)};
  if (can_send(*id)) {
    const double hz = streamer_.rate(*feed, *id).hz;
    reply.interval_us =
        hz == 0 ? -1 : static_cast<std::int32_t>(std::min<double>(std::round(1e6 / hz), INT32_MAX));
  }
  request.accept();
  send(request.from().channel, reply);
}

void RateServer::send_message(const CommandRequest& request) {
  const auto id = id_in_parameter(request.command().params[0]);
  if (id == msg::MessageInterval::message_spec.id) {
    return send_interval(request, request.command().params[1]);
  }
  PeerFeed* feed = streamer_.feed(peer_of(request.from().channel));
  if (!id || feed == nullptr || !can_send(*id) || !feed->output().carries(*id)) {
    return request.answer(MavResult::denied);
  }
  const std::vector<service::Packet> packets = feed->newest(*id);
  request.answer(packets.empty() ? MavResult::temporarily_rejected : MavResult::accepted);
  for (const service::Packet& packet : packets) send(request.from().channel, packet);
}

void RateServer::switch_high_latency(const CommandRequest& request) {
  const std::vector<PeerFeed*> feeds = streamer_.high_latency_feeds();
  const auto hz = request.command().params[0] > 0.5 ? std::nullopt : std::optional(0.0);
  for (const PeerFeed* feed : feeds) {
    streamer_.set_rate(feed->output().link().id, msg::HighLatency2::message_spec.id, hz);
  }
  request.answer(feeds.empty() ? MavResult::failed : MavResult::accepted);
}

}  // namespace mavloom::node
