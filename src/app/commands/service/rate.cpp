#include <fmt/core.h>

#include "app/commands/service/session.hpp"
#include "mavloom/node/stream_groups.hpp"
#include "mavloom/service/rate/client.hpp"
#include "mavloom/service/rate/group.hpp"

namespace mavloom::app {
namespace {

using service::MessageRate;
using MeasuredRates = std::map<wire::MessageId, double>;

std::string rate_line(wire::MessageId id, double hz) {
  return fmt::format("{} {}\n", dialect::Dialect::builtin().message_name(id),
                     hz == 0 ? "off" : fmt::format("{:.4g} Hz", hz));
}

std::string listed_stream_groups() {
  std::string names;
  for (const std::string_view name : node::stream_group_names())
    names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
  return names;
}

void write_message_rates(base::JsonWriter& json, const std::vector<MessageRate>& rates,
                         const MeasuredRates& measured) {
  json.key("rates").begin_array();
  for (const auto& [id, hz, verdict] : rates) {
    const auto counted = measured.find(id);
    json.begin_object()
        .member("message", dialect::Dialect::builtin().message_name(id))
        .member("id", id)
        .member("result", to_string(verdict.status))
        .member("hz", hz)
        .member("measured_hz",
                counted != measured.end() ? std::optional(counted->second) : std::nullopt)
        .end_object();
  }
  json.end_array();
}

class RateCommand final : public ServiceCommand {
  using Rates = service::Outcome<std::vector<MessageRate>>;

  Intent intent() const override { return hz_ ? Intent::change : Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.custom("MESSAGE", "MESSAGE|GROUP",
                     "By name or id. Without it, all that arrives is measured",
                     [this](const std::string& text) { return take_message(text); });
    arguments.custom("HZ", "HZ", "A rate to set, off, or default",
                     [this](const std::string& text) -> Result<> {
                       hz_ = text == "off" ? 0 : base::parse_number(text);
                       if (hz_ >= 0) return {};
                       hz_ = service::RateClient::default_rate;
                       if (text == "default") return {};
                       return fail(ErrorCode::invalid_argument,
                                   "'" + text + "' is not a rate in hertz, off, or default");
                     });
    arguments.number("--measure", "S", seconds_, 0.1, 3600, "Also count what arrives in this long");
    declare_json(arguments);
    arguments.footer("The groups are ArduPilot's, and work on PX4 too:\n" + listed_stream_groups());
  }

  Result<> take_message(const std::string& text) {
    if (const auto* message = dialect::Dialect::builtin().message(base::to_upper(text)))
      id_ = message->spec.id;
    if (const auto number = base::integer_between(text, 0, 0xFFFF))
      id_ = static_cast<wire::MessageId>(*number);
    group_ = node::stream_group(text);
    if (id_ || !group_.empty()) return {};
    return fail(ErrorCode::not_found,
                fmt::format("no message is called '{}', and the groups are {}", text,
                            listed_stream_groups()));
  }

  Outcome run_in(Session& session) override {
    if (!id_ && group_.empty()) return measure_all(session);
    Rates rates = id_ ? ask_for_one(session, *id_) : ask_for_group(session);
    std::string text;
    std::vector<wire::MessageId> ids;
    for (const MessageRate& rate : rates.value) {
      if (rate.hz) text += rate_line(rate.id, *rate.hz);
      ids.push_back(rate.id);
    }
    // The rates are shown before the wait, and those of a group also if some did not take.
    if (!wants_json() && (rates || !id_)) {
      if (Outcome shown = print_result(text); shown.status != ExitStatus::done) return shown;
    }
    service::Outcome<MeasuredRates> measured{service::confirmed()};
    if (rates && seconds_) measured = measure(session, ids);
    text.clear();
    for (const auto& [id, hz] : measured.value)
      text += fmt::format("{}measured {:.4g} Hz\n",
                          id_ ? "" : dialect::Dialect::builtin().message_name(id) + ' ', hz);
    return conclude(
        measured ? service::Completion(rates) : service::Completion(measured), text,
        [&](base::JsonWriter& json) { write_message_rates(json, rates.value, measured.value); });
  }

  Rates ask_for_one(Session& session, wire::MessageId id) const {
    const service::RateClient client(session.host(), session.peer());
    if (!hz_) {
      const auto hz = session.await<double>([&](auto done) { return client.get(id, done); });
      return {hz, {{id, hz ? std::optional(hz.value) : std::nullopt, hz}}};
    }
    const auto hz =
        session.await<std::optional<double>>([&](auto done) { return client.set(id, *hz_, done); });
    return {hz, {{id, hz.value, hz}}};
  }

  Rates ask_for_group(Session& session) const {
    const service::RateGroupClient client(session.host(), session.vehicle());
    return session.await<std::vector<MessageRate>>(
        [&](auto done) { return hz_ ? client.set(group_, *hz_, done) : client.get(group_, done); },
        "messages");
  }

  service::Outcome<MeasuredRates> measure(Session& session,
                                          const std::vector<wire::MessageId>& ids) const {
    const service::RateClient client(session.host(), session.peer());
    return session.await<MeasuredRates>(
        [&](auto done) { return client.measure(ids, from_seconds(seconds_.value_or(3)), done); });
  }

  Outcome measure_all(Session& session) const {
    std::vector<wire::MessageId> ids;
    for (const dialect::Message& message : dialect::Dialect::builtin().messages())
      ids.push_back(message.spec.id);
    const auto measured = measure(session, ids);
    std::string text;
    std::vector<MessageRate> heard;
    for (const auto& [id, hz] : measured.value) {
      if (hz <= 0) continue;
      text += rate_line(id, hz);
      heard.push_back({id, std::nullopt, measured});
    }
    return conclude(measured, text, [&](base::JsonWriter& json) {
      write_message_rates(json, heard, measured.value);
    });
  }

  std::optional<wire::MessageId> id_;
  std::vector<wire::MessageId> group_;
  std::optional<double> hz_;
  std::optional<double> seconds_;
};

}  // namespace

std::unique_ptr<Command> make_rate() { return std::make_unique<RateCommand>(); }

}  // namespace mavloom::app
