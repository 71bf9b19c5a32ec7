#include "mavloom/service/tune/tune.hpp"

#include <fmt/core.h>

#include "base/content_error.hpp"
#include "mavloom/autopilot/tunes.hpp"
#include "mavloom/messages/play_tune.hpp"
#include "mavloom/messages/play_tune_v2.hpp"
#include "mavloom/messages/supported_tunes.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/host.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

Completion play_tune(Host& host, const Peer& peer, std::string_view text, TuneMessage message) {
  if (Completion allowed = host.check_peer(peer); !allowed) return allowed;
  constexpr std::size_t first_part = decltype(msg::PlayTune::tune)::capacity;
  const bool is_v2 = message == TuneMessage::play_tune_v2;
  const std::size_t limit = is_v2 ? decltype(msg::PlayTuneV2::tune)::capacity - 1
                                  : first_part + decltype(msg::PlayTune::tune2)::capacity;
  if (text.size() > limit) {
    return failed(
        FailureKind::bad_request,
        fmt::format("the tune has {} characters, and its message holds {}", text.size(), limit));
  }
  if (const auto tune = parse_tune(text); !tune)
    return failed(FailureKind::bad_request, tune.error().message);
  if (is_v2) {
    host.send(peer.channel,
              addressed(msg::PlayTuneV2{0, 0, msg::TuneFormat::qbasic1_1, text}, peer));
  } else {
    const std::string_view rest = text.substr(std::min(text.size(), first_part));
    host.send(peer.channel, addressed(msg::PlayTune{0, 0, text, rest}, peer));
  }
  return unconfirmed(FailureKind::none, "the tune was sent; the protocol has no acknowledgement");
}

Completion play_supported_tune(Host& host, const RemoteComponent& vehicle, std::string_view text,
                               std::optional<TuneMessage> message) {
  const autopilot::TuneSupport support =
      autopilot::tune_support(autopilot::family_of(vehicle.heartbeat.autopilot));
  if (message == TuneMessage::play_tune_v2 && !support.takes_play_tune_v2)
    return failed(FailureKind::unsupported, "this autopilot ignores PLAY_TUNE_V2");
  if (text.size() > support.max_characters) {
    return failed(FailureKind::bad_request,
                  fmt::format("the tune has {} characters, and this autopilot plays only {}",
                              text.size(), support.max_characters));
  }
  const TuneMessage usual =
      support.takes_play_tune_v2 ? TuneMessage::play_tune_v2 : TuneMessage::play_tune;
  return play_tune(host, vehicle.peer, text, message.value_or(usual));
}

TuneServer::TuneServer(Host& host, CommandServer& commands, Handler handler)
    : Service(host, ids_of<msg::PlayTune, msg::PlayTuneV2>()),
      commands_(commands),
      handler_(std::move(handler)) {
  commands_.provide(msg::SupportedTunes::message_spec.id,
                    [] { return msg::SupportedTunes{.format = msg::TuneFormat::qbasic1_1}; });
}

TuneServer::~TuneServer() { commands_.provide(msg::SupportedTunes::message_spec.id, {}); }

void TuneServer::on_frame(wire::Frame frame, const Peer& from) {
  const auto read = [](std::string_view text) {
    return parse_tune(text).map_error(base::as_content_error);
  };
  if (const auto old = frame.as<msg::PlayTune>()) {
    return handler_(read(std::string(old->tune.view()).append(old->tune2.view())), from);
  }
  const auto message = frame.as<msg::PlayTuneV2>();
  if (!message) return;
  if (message->format == msg::TuneFormat::qbasic1_1 ||
      message->format == msg::TuneFormat::mml_modern) {
    return handler_(read(message->tune.view()), from);
  }
  handler_(fail(ErrorCode::unsupported,
                fmt::format("tune format {} is unknown", static_cast<unsigned>(message->format))),
           from);
}

}  // namespace mavloom::service
