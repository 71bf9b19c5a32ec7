#include "mavloom/service/command/server.hpp"

#include <algorithm>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_cancel.hpp"
#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "service/command/coordinates.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

template <class Map, class Function>
void set_or_erase(Map& map, typename Map::key_type key, Function function) {
  map.erase(key);
  if (function) map.emplace(key, std::move(function));
}

}  // namespace

struct CommandRequest::State : std::enable_shared_from_this<State> {
  static constexpr std::uint8_t unknown_progress = 255;
  static constexpr Duration first_report_delay = std::chrono::milliseconds(250);
  static constexpr Duration report_period = std::chrono::seconds(1);

  State(CommandServer& owner, const Command& asked, const Peer& asker)
      : server(&owner), command(asked), from(asker) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { answer(msg::MavResult::failed, 0); }

  void answer(msg::MavResult result, std::int32_t detail) {
    CommandServer* owner = std::exchange(server, nullptr);
    if (owner == nullptr) return;
    std::erase(owner->waiting_, this);
    owner->acknowledge(from, command.id, result, detail);
  }

  CommandServer* server;  // Null once it is answered, or the server is gone.
  Command command;
  Peer from;
  std::uint8_t progress = unknown_progress;
  Instant next_report = never;
  std::function<void(const CommandRequest&)> on_cancel;
};

const Command& CommandRequest::command() const { return state_->command; }
const Peer& CommandRequest::from() const { return state_->from; }

void CommandRequest::answer(msg::MavResult result, std::int32_t detail) const {
  if (result == msg::MavResult::in_progress) return report_progress();
  state_->answer(result, detail);
}

void CommandRequest::report_progress(std::optional<std::uint8_t> percent) const {
  state_->progress = percent.value_or(State::unknown_progress);
  if (state_->server != nullptr) state_->server->send_progress(*state_);
}

void CommandRequest::on_cancel(std::function<void(const CommandRequest&)> handler) const {
  state_->on_cancel = std::move(handler);
}

CommandServer::CommandServer(Host& host)
    : Service(host, ids_of<msg::CommandLong, msg::CommandInt, msg::CommandCancel>()) {}

CommandServer::~CommandServer() {
  for (CommandRequest::State* request : waiting_) request->server = nullptr;
}

void CommandServer::handle(msg::MavCmd id, Handler handler) {
  set_or_erase(handlers_, id, std::move(handler));
}

void CommandServer::provide(wire::MessageId id, std::function<Packet()> make) {
  set_or_erase(providers_, id, std::move(make));
}

void CommandServer::on_frame(wire::Frame frame, const Peer& from) {
  const bool is_broadcast = frame.target().system == 0;
  if (const auto m = frame.as<msg::CommandLong>()) {
    take(
        {m->command, {m->param1, m->param2, m->param3, m->param4, m->param5, m->param6, m->param7}},
        from, is_broadcast);
  } else if (const auto scaled = frame.as<msg::CommandInt>()) {
    take({scaled->command, params_of(*scaled), scaled->frame}, from, is_broadcast);
  } else if (const auto cancel = frame.as<msg::CommandCancel>()) {
    CommandRequest::State* request = find_waiting(cancel->command);
    if (request == nullptr || !request->on_cancel) return;
    std::exchange(request->on_cancel, {})(CommandRequest(request->shared_from_this()));
  }
}

void CommandServer::take(const Command& command, const Peer& from, bool is_broadcast) {
  if (provide_message(command, from)) return;
  CommandRequest::State* running = find_waiting(command.id);
  if (running != nullptr && running->from.address == from.address &&
      running->command.frame == command.frame &&
      is_same_params(running->command.params, command.params)) {
    running->from = from;
    return send_progress(*running);
  }
  if (running != nullptr || waiting_.size() == max_waiting) {
    return acknowledge(from, command.id, msg::MavResult::temporarily_rejected);
  }
  const auto found = handlers_.find(command.id);
  const Handler handler = found != handlers_.end() ? found->second : fallback_;
  if (!handler) {
    // A broadcast is answered only by the components that support it.
    if (!is_broadcast) acknowledge(from, command.id, msg::MavResult::unsupported);
    return;
  }
  const auto state = std::make_shared<CommandRequest::State>(*this, command, from);
  // The first report goes out before the sender would try again.
  state->next_report = now() + CommandRequest::State::first_report_delay;
  waiting_.push_back(state.get());
  handler(CommandRequest(state));
}

bool CommandServer::provide_message(const Command& command, const Peer& from) {
  constexpr double max_id = 0xFFFFFF;
  const double id = command.params[0];
  if (command.id != msg::MavCmd::request_message || !(id >= 0 && id <= max_id)) return false;
  const auto found = providers_.find(static_cast<wire::MessageId>(id));
  if (found == providers_.end()) return false;
  acknowledge(from, command.id, msg::MavResult::accepted);
  send(from.channel, found->second());
  return true;
}

Instant CommandServer::deadline() const {
  Instant next = never;
  for (const CommandRequest::State* request : waiting_) next = std::min(next, request->next_report);
  return next;
}

void CommandServer::on_deadline() {
  for (CommandRequest::State* request : waiting_) {
    if (request->next_report <= now()) send_progress(*request);
  }
}

void CommandServer::acknowledge(const Peer& to, msg::MavCmd id, msg::MavResult result,
                                std::int32_t detail) {
  send(to.channel, addressed(msg::CommandAck{id, result, 0, detail}, to));
}

void CommandServer::send_progress(CommandRequest::State& request) {
  request.next_report = now() + CommandRequest::State::report_period;
  const msg::CommandAck ack{request.command.id, msg::MavResult::in_progress, request.progress};
  send(request.from.channel, addressed(ack, request.from));
}

CommandRequest::State* CommandServer::find_waiting(msg::MavCmd id) const {
  for (CommandRequest::State* request : waiting_) {
    if (request->command.id == id) return request;
  }
  return nullptr;
}

}  // namespace mavloom::service
