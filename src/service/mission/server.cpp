#include "mavloom/service/mission/server.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/autopilot/mission_storage.hpp"
#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_item_reached.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "mavloom/messages/mission_set_current.hpp"
#include "mavloom/messages/mission_write_partial_list.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/round_trip.hpp"
#include "service/messaging.hpp"
#include "service/mission/lists.hpp"
#include "service/mission/served_downloads.hpp"

namespace mavloom::service {

class MissionServer::Protocol final : public Service {
 public:
  using Answer = msg::MavMissionResult;

  Protocol(Host& host, MissionServerOptions options)
      : Service(
            host,
            ids_of<msg::MissionCount, msg::MissionItemInt, msg::MissionItem, msg::MissionAck,
                   msg::MissionRequestList, msg::MissionRequestInt, msg::MissionRequest,
                   msg::MissionClearAll, msg::MissionSetCurrent, msg::MissionWritePartialList>()),
        options_(std::move(options)) {
    if (options_.status_period > Duration::zero())
      next_status_ = later(now(), options_.status_period);
    if (!takes_command()) return;
    options_.commands->handle(
        msg::MavCmd::do_set_mission_current, [this](const CommandRequest& request) {
          const double seq = request.command().params[0];
          request.answer(choose_current(seq == -1 ? current : seq) ? msg::MavResult::accepted
                                                                   : msg::MavResult::failed);
        });
  }

  ~Protocol() override {
    if (takes_command()) options_.commands->handle(msg::MavCmd::do_set_mission_current, {});
  }

  using Service::send;

  const autopilot::MissionTraits& traits() const { return options_.traits; }
  bool takes_command() const {
    return options_.commands != nullptr && traits().has_set_current_command;
  }
  std::uint32_t id_of(MissionType type) const {
    return traits().has_list_ids ? lists[type]->id : 0;
  }

  bool is_busy() const { return upload_ || lists.is_saving(); }
  std::size_t mission_size() const { return lists[MissionType::mission]->items.size(); }

  // Stores a list, and gives `then` the result. Without `start`, the current item stays.
  void commit(MissionType type, WireItems items, std::optional<std::uint16_t> start,
              std::function<void(Answer)> then) {
    lists.replace(type, std::move(items),
                  [this, type, start, then = std::move(then)](const Result<>& saved) {
                    if (!saved) store_error = saved.error().code;
                    then(saved ? Answer::accepted : Answer::error);
                    if (!saved && options_.on_error) options_.on_error(saved.error());
                    if (saved) announce_change(type, start);
                  });
  }

  msg::MissionCurrent status() const {
    constexpr std::uint16_t no_mission = 65535;
    const bool is_empty = mission_size() == 0;
    const std::size_t home_items = traits().has_home_item ? 1 : 0;
    return {
        .seq = current,
        .total = is_empty ? no_mission : static_cast<std::uint16_t>(mission_size() - home_items),
        .mission_state = is_empty ? msg::MissionState::no_mission : state,
        .mission_id = id_of(MissionType::mission),
        .fence_id = id_of(MissionType::fence),
        .rally_points_id = id_of(MissionType::rally)};
  }

  void send_status() { send(Channel::any, status()); }

  MissionLists lists;
  ErrorCode store_error = ErrorCode::io;  // It tells why the last save that failed did so.
  std::uint16_t current = 0;
  msg::MissionState state = msg::MissionState::not_started;

 private:
  struct Upload {
    Peer from;
    MissionType type;
    WireItems items;
    std::size_t next;
    std::size_t end;
    bool is_partial;
    Retry retry;
    std::optional<std::uint16_t> marked;  // The item that is marked as current.
  };
  // The end of the last upload is kept, to answer a station that sends its last item again.
  struct Ending {
    wire::Address station;
    msg::MissionItemInt last_item;
    Answer answer;
  };

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (const auto item = item_in(frame)) return take_item(*item, from);
    if (const auto request = request_in(frame))
      return send_item(*request, from, frame.is<msg::MissionRequest>());
    if (const auto count = frame.as<msg::MissionCount>()) return take_count(*count, from);
    if (const auto part = frame.as<msg::MissionWritePartialList>()) return take_range(*part, from);
    if (const auto list = frame.as<msg::MissionRequestList>())
      return send_count(list->mission_type, from);
    if (const auto clear = frame.as<msg::MissionClearAll>()) {
      if (admits_change(clear->mission_type, from, traits().clears_all_at_once))
        conclude(clear->mission_type, {}, from);
    } else if (const auto ack = frame.as<msg::MissionAck>()) {
      downloads_.end(from.address, ack->mission_type);
      const bool cancels = ack->type != Answer::accepted && traits().obeys_cancel;
      if (cancels && is_uploading(from, ack->mission_type)) break_off_upload();
    } else if (const auto chosen = frame.as<msg::MissionSetCurrent>()) {
      if (!choose_current(chosen->seq)) send(from.channel, status());
    }
  }

  bool is_uploading(const Peer& from, MissionType type) const {
    return upload_ && upload_->from.address == from.address && upload_->type == type;
  }

  bool knows_type(MissionType type, const Peer& from) {
    if (type > MissionType::rally) acknowledge(from, type, Answer::unsupported);
    return type <= MissionType::rally;
  }

  bool admits_change(MissionType type, const Peer& from, bool takes_all = false) {
    if (!(takes_all && type == MissionType::all) && !knows_type(type, from)) return false;
    if (lists.is_saving()) return false;  // The station will ask again.
    if (upload_ && upload_->from.address != from.address) {
      acknowledge(from, type, traits().busy_answer);
      return false;
    }
    upload_.reset();
    ending_.reset();
    return true;
  }

  // The old list stays, unless the imitated autopilot would already have written over it.
  void break_off_upload() {
    const std::optional<Upload> upload = std::exchange(upload_, std::nullopt);
    if (!upload || upload->is_partial || !traits().overwrites_in_place(upload->type)) return;
    WireItems items = lists[upload->type]->items;
    items.resize(std::clamp(items.size(), upload->next, upload->end));
    std::copy_n(upload->items.begin(), upload->next, items.begin());
    commit(upload->type, std::move(items), {}, [](Answer /*stored*/) {});
  }

  void take_count(const msg::MissionCount& count, const Peer& from) {
    const MissionType type = count.mission_type;
    if (!admits_change(type, from)) return;
    if (count.count > options_.max_items) return acknowledge(from, type, Answer::no_space);
    if (count.count == 0) return conclude(type, {}, from);
    begin_upload(from, type, WireItems(count.count), 0, count.count, false);
  }

  void take_range(const msg::MissionWritePartialList& range, const Peer& from) {
    const MissionType type = range.mission_type;
    if (!admits_change(type, from)) return;
    const WireItems& held = lists[type]->items;
    const auto last = range.end_index == -1 ? std::ssize(held) - 1 : range.end_index;
    if (range.start_index < 0 || range.start_index > last || last >= std::ssize(held)) {
      return acknowledge(from, type, Answer::invalid_sequence);
    }
    begin_upload(from, type, held, static_cast<std::size_t>(range.start_index),
                 static_cast<std::size_t>(last + 1), true);
  }

  void begin_upload(const Peer& from, MissionType type, WireItems items, std::size_t next,
                    std::size_t end, bool is_partial) {
    // Some stations handle a repeated request badly, so the server waits as long as PX4 does.
    const Retry retry(host().round_trip(from.address),
                      traits().transfer_timeout.value_or(host().patience()),
                      std::chrono::milliseconds(250));
    upload_ = Upload{from, type, std::move(items), next, end, is_partial, retry};
    ask_for_item();
  }

  void ask_for_item() {
    const Peer& to = upload_->from;
    const auto seq = static_cast<std::uint16_t>(upload_->next);
    send(to.channel,
         traits().asks_with_old_request
             ? Packet(msg::MissionRequest{to.system(), to.component(), seq, upload_->type})
             : Packet(msg::MissionRequestInt{to.system(), to.component(), seq, upload_->type}));
    upload_->retry.sent(now());
  }

  void take_item(msg::MissionItemInt item, const Peer& from) {
    const MissionType type = item.mission_type;
    // ArduPilot's stations use these two values to command a flight to the item.
    if (item.current == 2 || item.current == 3) return acknowledge(from, type, Answer::unsupported);
    const bool is_marked = item.current != 0;
    item.target_system = item.target_component = item.current = 0;
    if (!is_uploading(from, type)) {
      if (ending_ && ending_->station == from.address && ending_->last_item == item)
        acknowledge(from, type, ending_->answer);
      return;
    }
    if (item.seq != upload_->next) return;
    const Answer answer = answer_to_item(traits(), type, from_wire({item}).front());
    if (answer != Answer::accepted) {
      ending_ = {from.address, item, answer};
      break_off_upload();
      return acknowledge(from, type, answer);
    }
    if (is_marked) upload_->marked = item.seq;
    upload_->from = from;
    upload_->retry.answered(now());
    upload_->items[upload_->next++] = item;
    if (upload_->next < upload_->end) return ask_for_item();
    Upload whole = *std::exchange(upload_, std::nullopt);
    std::optional<std::uint16_t> start = traits().follows_current_mark ? whole.marked : 0;
    if (whole.is_partial) start.reset();
    conclude(type, std::move(whole.items), from, item, start);
  }

  void conclude(MissionType type, WireItems items, const Peer& from,
                std::optional<msg::MissionItemInt> last_item = {},
                std::optional<std::uint16_t> start = 0) {
    const auto answer = [this, type, from, last_item](Answer result) {
      if (last_item) ending_ = {from.address, *last_item, result};
      downloads_.end(from.address, MissionType::all);
      acknowledge(from, type, result);
    };
    for (const MissionType each : mission_types) {
      if (!options_.check || (type != each && type != MissionType::all)) continue;
      const Answer verdict = options_.check(each, from_wire(items));
      if (verdict != Answer::accepted) return answer(verdict);
    }
    commit(type, std::move(items), start, answer);
  }

  void announce_change(MissionType type, std::optional<std::uint16_t> start) {
    if (type == MissionType::mission || type == MissionType::all) {
      if (start) state = msg::MissionState::not_started;
      current = start.value_or(current);
      if (current >= mission_size())
        current = static_cast<std::uint16_t>(std::max<std::size_t>(mission_size(), 1) - 1);
    }
    send_status();
    for (const MissionType each : mission_types) {
      if (options_.on_changed && (type == each || type == MissionType::all))
        options_.on_changed(each);
    }
  }

  // A list that is being written over cannot be read.
  bool admits_reading(MissionType type, const Peer& from) {
    if (!knows_type(type, from)) return false;
    if (!upload_ || upload_->type != type || !traits().overwrites_in_place(type)) return true;
    acknowledge(from, type, Answer::denied);
    return false;
  }

  void send_count(MissionType type, const Peer& to) {
    if (!admits_reading(type, to) || lists.is_saving()) return;
    if (is_uploading(to, type)) upload_.reset();
    if (!downloads_.begin(to.address, type, lists[type], now()))
      return acknowledge(to, type, Answer::denied);
    send(to.channel, msg::MissionCount{to.system(), to.component(),
                                       static_cast<std::uint16_t>(lists[type]->items.size()), type,
                                       id_of(type)});
  }

  void send_item(const ItemRequest& request, const Peer& to, bool as_float) {
    if (!admits_reading(request.type, to)) return;
    ServedDownloads::Download* download =
        downloads_.find(to.address, request.type, now(), 3 * host().patience());
    if (traits().wants_requests_in_order) {
      if (download == nullptr) return;
      if (!download->takes_in_order(request.seq)) {
        downloads_.end(to.address, request.type);
        return acknowledge(to, request.type, Answer::error);
      }
    }
    const WireItems& items = (download != nullptr ? download->list : lists[request.type])->items;
    const bool is_home = traits().is_home(request.type, request.seq) && options_.home;
    if (!is_home && request.seq >= items.size())
      return acknowledge(to, request.type, Answer::invalid_sequence);
    const Result<WireItems> home = is_home ? to_wire({options_.home()}, request.type) : WireItems();
    if (!home) return acknowledge(to, request.type, Answer::error);
    auto item = addressed(as_served(traits(), is_home ? home->front() : items[request.seq]), to);
    item.current = request.type == MissionType::mission && request.seq == current ? 1 : 0;
    send(to.channel, as_float ? as_float_item(item) : Packet(item));
  }

  bool choose_current(double seq) {
    if (!(seq >= 0 && seq < static_cast<double>(mission_size()))) return false;
    current = static_cast<std::uint16_t>(seq);
    send_status();
    if (options_.on_set_current) options_.on_set_current(current);
    return true;
  }

  void acknowledge(const Peer& to, MissionType type, Answer answer) {
    const std::uint32_t id =
        answer == Answer::accepted && type != MissionType::all ? id_of(type) : 0;
    send(to.channel, msg::MissionAck{to.system(), to.component(), answer, type, id});
  }

  Instant deadline() const override {
    return upload_ ? std::min(upload_->retry.deadline(), next_status_) : next_status_;
  }

  void on_deadline() override {
    if (next_status_ <= now()) {
      next_status_ = later(now(), options_.status_period);
      send_status();
    }
    if (!upload_ || upload_->retry.deadline() > now()) return;
    if (!upload_->retry.is_exhausted(now())) return ask_for_item();
    acknowledge(upload_->from, upload_->type, Answer::operation_cancelled);
    break_off_upload();
  }

  void on_closed(Channel channel) override {
    if (upload_ && upload_->from.channel == channel) break_off_upload();
  }

  MissionServerOptions options_;
  std::optional<Upload> upload_;
  std::optional<Ending> ending_;
  ServedDownloads downloads_;
  Instant next_status_ = never;
};

MissionServer::MissionServer(Host& host, MissionServerOptions options)
    : protocol_(std::make_unique<Protocol>(host, std::move(options))) {}
MissionServer::~MissionServer() = default;

Result<> MissionServer::use_store(std::unique_ptr<Store> store) {
  return protocol_->lists.use_store(std::move(store));
}

autopilot::MissionItems MissionServer::items(MissionType type) const {
  return type > MissionType::rally ? autopilot::MissionItems()
                                   : from_wire(protocol_->lists[type]->items);
}

Result<> MissionServer::replace(MissionType type, const autopilot::MissionItems& items) {
  if (type > MissionType::rally)
    return fail(ErrorCode::invalid_argument, "name the mission, the fence or the rally points");
  if (protocol_->is_busy())
    return fail(ErrorCode::busy, "another list is being uploaded or stored");
  return to_wire(items, type).and_then([&](WireItems converted) -> Result<> {
    const auto answer = std::make_shared<Protocol::Answer>(Protocol::Answer::accepted);
    protocol_->commit(type, std::move(converted), 0,
                      [answer](Protocol::Answer given) { *answer = given; });
    if (*answer == Protocol::Answer::accepted) return {};
    return fail(protocol_->store_error, "the list could not be stored, so the old one stays");
  });
}

Result<> MissionServer::set_current(std::uint16_t seq) {
  if (seq >= protocol_->mission_size())
    return fail(ErrorCode::not_found, fmt::format("the mission has no item {}", seq));
  if (std::exchange(protocol_->current, seq) != seq) protocol_->send_status();
  return {};
}

void MissionServer::set_state(msg::MissionState state) {
  if (std::exchange(protocol_->state, state) != state) protocol_->send_status();
}

void MissionServer::report_reached(std::uint16_t seq) {
  protocol_->send(Channel::any, msg::MissionItemReached{seq});
}

msg::MissionCurrent MissionServer::status() const { return protocol_->status(); }

}  // namespace mavloom::service
