#include "mavloom/service/parameter/server.hpp"

#include <set>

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
#include "service/parameter/codec.hpp"
#include "service/parameter/table.hpp"

namespace mavloom::service {

class ParameterServer::Protocol final : public Service {
 public:
  using Entry = ParameterTable::Entry;
  using Fault = msg::MavParamError;

  Protocol(Host& host, ParameterServerOptions options)
      : Service(host,
                ids_of<msg::ParamRequestList, msg::ParamRequestRead, msg::ParamSet,
                       msg::ParamExtRequestList, msg::ParamExtRequestRead, msg::ParamExtSet>()),
        options_(std::move(options)) {
    table.on_error = options_.on_error;
    table.on_written = [this](const Entry& entry, bool is_stored) { on_written(entry, is_stored); };
  }

  void set_booted() {
    is_booted_ = true;
    for (const auto& [listener, next] : lists_) offer(listener.first);
  }

  void announce(const Entry& entry) {
    if (!is_booted_) return;
    unannounced_.insert(entry.index);
    offer(Channel::any);
  }

  ParameterTable table;

 private:
  struct Asker {
    Peer peer;
    bool is_extended;
  };
  static constexpr int hash_comes_next = -1;

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (frame.is<msg::ParamRequestList>()) return start_list(from.channel, false);
    if (frame.is<msg::ParamExtRequestList>()) return start_list(from.channel, true);
    if (!is_booted_) return;
    // A broadcast request is answered only by a component that has the parameter.
    hides_absence_ =
        frame.target() != host().address() || options_.imitates == autopilot::Family::ardupilot;
    if (const auto read = frame.as<msg::ParamRequestRead>()) {
      answer_read(read->param_id.view(), read->param_index, {from, false});
    } else if (const auto wide_read = frame.as<msg::ParamExtRequestRead>()) {
      answer_read(wide_read->param_id.view(), wide_read->param_index, {from, true});
    } else if (const auto set = frame.as<msg::ParamSet>()) {
      if (set->param_id == hash_name) return static_cast<void>(lists_.erase({from.channel, false}));
      // Stations that cast do not all fill in the type.
      const bool is_cast = options_.encoding == ParameterEncoding::cast;
      const unsigned type = is_cast ? static_cast<unsigned>(ParameterType::real32) : type_in(*set);
      take_write(set->param_id.view(), decode_plain(set->param_value, type, options_.encoding),
                 {from, false});
    } else if (const auto wide_set = frame.as<msg::ParamExtSet>()) {
      take_write(wide_set->param_id.view(),
                 decode_extended(wide_set->param_value, type_in(*wide_set)), {from, true});
    }
  }

  void start_list(Channel channel, bool is_extended) {
    lists_[{channel, is_extended}] = options_.announces_hash && !is_extended ? hash_comes_next : 0;
    if (is_booted_) offer(channel);
  }

  std::optional<Packet> pull(Channel channel) override {
    if (channel == Channel::any && !unannounced_.empty()) {
      const Entry& entry = table.at(unannounced_.extract(unannounced_.begin()).value(), true);
      return value_of(entry, !is_plain(entry.parameter.value.type()));
    }
    for (const bool is_extended : {false, true}) {
      const auto list = lists_.find({channel, is_extended});
      if (list == lists_.end()) continue;
      const int next = list->second++;
      if (next == hash_comes_next) return hash_value();
      const auto index = static_cast<std::size_t>(next);
      if (index < table.count(is_extended))
        return value_of(table.at(index, is_extended), is_extended);
      lists_.erase(list);
    }
    return std::nullopt;
  }

  void on_closed(Channel channel) override {
    for (const bool is_extended : {false, true}) lists_.erase({channel, is_extended});
  }

  const Entry* find(std::string_view name, bool is_extended) const {
    const Entry* entry = table.find(name);
    return entry != nullptr && (is_extended || is_plain(entry->parameter.value.type())) ? entry
                                                                                        : nullptr;
  }

  void answer_read(std::string_view name, std::int16_t index, const Asker& asker) {
    const auto& [from, is_extended] = asker;
    if (index < 0 && name == hash_name && options_.announces_hash)
      return send(from.channel, hash_value());
    const Entry* entry = index < 0 ? find(name, is_extended) : nullptr;
    if (index >= 0 && static_cast<std::size_t>(index) < table.count(is_extended)) {
      entry = &table.at(static_cast<std::size_t>(index), is_extended);
    }
    if (entry != nullptr) return send(from.channel, value_of(*entry, is_extended));
    if (!hides_absence_) send_error(from, name, Fault::does_not_exist, index);
  }

  void take_write(std::string_view name, const std::optional<ParameterValue>& sent,
                  const Asker& writer) {
    const Entry* entry = find(name, writer.is_extended);
    if (entry == nullptr) {
      if (!hides_absence_)
        refuse({std::string(name), sent.value_or(0)}, Fault::does_not_exist, writer);
      return;
    }
    const ParameterValue& held = entry->parameter.value;
    const bool is_same_kind =
        sent && (sent->type() == ParameterType::text) == (held.type() == ParameterType::text);
    const bool needs_same_type = options_.imitates == autopilot::Family::px4;
    if (!is_same_kind || (needs_same_type && sent->type() != held.type()))
      return refuse(entry->parameter, Fault::type_mismatch, writer);
    const Result<ParameterValue> value = sent->as(held.type());
    if (value && *value == held && !table.is_writing(*entry)) return confirm(*entry, writer);
    if (entry->rules.read_only) return refuse(entry->parameter, Fault::read_only, writer);
    if (!value || !entry->allows(*value))
      return refuse(entry->parameter, Fault::value_out_of_range, writer);
    if (options_.accepts && !options_.accepts({entry->parameter.name, *value})) {
      return refuse(entry->parameter, Fault::permission_denied, writer);
    }
    writers_[entry->index] = writer;
    table.write(*entry, *value);
  }

  void on_written(const Entry& entry, bool is_stored) {
    const Asker writer = writers_.at(entry.index);
    if (!is_stored) return refuse(entry.parameter, Fault::permission_denied, writer);
    confirm(entry, writer);
    if (writer.is_extended) announce(entry);
    if (options_.on_changed) options_.on_changed(entry.parameter);
  }

  void confirm(const Entry& entry, const Asker& writer) {
    if (!writer.is_extended) return send(Channel::any, value_of(entry, false));
    send(writer.peer.channel, with_value(msg::ParamExtAck{}, entry.parameter));
  }

  // Older stations know no PARAM_ERROR, and learn of the refusal from the value that stays.
  void refuse(const Parameter& held, Fault fault, const Asker& writer) {
    if (writer.is_extended) {
      const bool is_about_value =
          fault == Fault::type_mismatch || fault == Fault::value_out_of_range;
      const msg::ParamExtAck ack{.param_result = is_about_value ? msg::ParamAck::value_unsupported
                                                                : msg::ParamAck::failed};
      return send(writer.peer.channel, with_value(ack, held));
    }
    send_error(writer.peer, held.name, fault);
    if (const Entry* entry = find(held.name, false))
      send(writer.peer.channel, value_of(*entry, false));
  }

  void send_error(const Peer& to, std::string_view name, Fault fault, std::int16_t index = -1) {
    send(to.channel, msg::ParamError{to.system(), to.component(), name, index, fault});
  }

  Packet value_of(const Entry& entry, bool is_extended) const {
    const auto count = static_cast<std::uint16_t>(table.count(is_extended));
    if (is_extended) {
      return with_value(msg::ParamExtValue{.param_count = count, .param_index = entry.index},
                        entry.parameter);
    }
    return with_value(msg::ParamValue{.param_count = count, .param_index = entry.plain_index},
                      entry.parameter, options_.encoding);
  }

  Packet hash_value() const {
    const msg::ParamValue value{.param_count = static_cast<std::uint16_t>(table.count(false)),
                                .param_index = no_index};
    return with_value(value, {std::string(hash_name), table.hash()}, ParameterEncoding::bytewise);
  }

  ParameterServerOptions options_;
  // The next index, by channel and whether the list is extended.
  std::map<std::pair<Channel, bool>, int> lists_;
  std::set<std::uint16_t> unannounced_;
  std::map<std::uint16_t, Asker> writers_;  // The last writer of each parameter.
  bool is_booted_ = false;
  bool hides_absence_ = false;
};

ParameterServer::ParameterServer(Host& host, ParameterServerOptions options)
    : protocol_(std::make_unique<Protocol>(host, std::move(options))) {}
ParameterServer::~ParameterServer() = default;

Result<> ParameterServer::use_store(std::unique_ptr<Store> store) {
  return protocol_->table.use_store(std::move(store));
}

Result<> ParameterServer::declare(const Parameter& initial, const ParameterRules& rules) {
  return protocol_->table.declare(initial, rules).map([&] {
    protocol_->announce(*protocol_->table.find(initial.name));
  });
}

void ParameterServer::set_booted() { protocol_->set_booted(); }

std::optional<ParameterValue> ParameterServer::get(std::string_view name) const {
  const Protocol::Entry* entry = protocol_->table.find(name);
  return entry == nullptr ? std::nullopt : std::optional(entry->parameter.value);
}

std::vector<Parameter> ParameterServer::all() const {
  std::vector<Parameter> parameters(protocol_->table.count(true));
  for (std::size_t i = 0; i < parameters.size(); ++i)
    parameters[i] = protocol_->table.at(i, true).parameter;
  return parameters;
}

Result<> ParameterServer::set(std::string_view name, const ParameterValue& value) {
  const Protocol::Entry* entry = protocol_->table.find(name);
  if (entry == nullptr) return fail(ErrorCode::not_found, std::string(name) + " is not declared");
  return value.as(entry->parameter.value.type()).map([&](const ParameterValue& converted) {
    if (converted == entry->parameter.value) return;
    protocol_->table.set(*entry, converted);
    protocol_->announce(*entry);
  });
}

}  // namespace mavloom::service
