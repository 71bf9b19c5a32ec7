#include <fmt/core.h>

#include "app/commands/service/session.hpp"
#include "mavloom/service/rate/client.hpp"

namespace mavloom::app {
namespace {

std::string rate_line(wire::MessageId id, double hz) {
  const dialect::Message* message = dialect::Dialect::builtin().message(id);
  return fmt::format("{} {}\n",
                     message != nullptr ? std::string(message->name) : std::to_string(id),
                     hz == 0 ? "off" : fmt::format("{:.4g} Hz", hz));
}

class RateCommand final : public ServiceCommand {
  Intent intent() const override { return hz_ ? Intent::change : Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.custom("MESSAGE", "MESSAGE",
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
  }

  Result<> take_message(const std::string& text) {
    if (const auto* message = dialect::Dialect::builtin().message(base::to_upper(text)))
      id_ = message->spec.id;
    if (const auto number = base::integer_between(text, 0, 0xFFFF))
      id_ = static_cast<wire::MessageId>(*number);
    if (!id_) return fail(ErrorCode::not_found, "no message is called '" + text + "'");
    return {};
  }

  Outcome run_in(Session& session) override {
    const service::RateClient client(session.host(), session.peer());
    if (id_) {
      Outcome outcome = hz_ ? set(session, client) : get(session, client);
      if (outcome.status != ExitStatus::done || !seconds_) return outcome;
    }
    std::vector<wire::MessageId> ids;
    for (const dialect::Message& message : dialect::Dialect::builtin().messages()) {
      if (!id_ || id_ == message.spec.id) ids.push_back(message.spec.id);
    }
    const auto rates = session.await<std::map<wire::MessageId, double>>(
        [&](auto done) { return client.measure(ids, from_seconds(seconds_.value_or(3)), done); });
    std::string text;
    for (const auto& [id, hz] : rates.value) {
      if (id_) text = fmt::format("measured {:.4g} Hz\n", hz);
      if (!id_ && hz > 0) text += rate_line(id, hz);
    }
    return rates ? print_result(text) : outcome_of(rates);
  }

  Outcome get(Session& session, const service::RateClient& client) const {
    const auto hz = session.await<double>([&](auto done) { return client.get(*id_, done); });
    return hz ? print_result(rate_line(*id_, hz.value)) : outcome_of(hz);
  }

  Outcome set(Session& session, const service::RateClient& client) const {
    const auto hz = session.await<std::optional<double>>(
        [&](auto done) { return client.set(*id_, *hz_, done); });
    return hz && hz.value ? print_result(rate_line(*id_, *hz.value)) : outcome_of(hz);
  }

  std::optional<wire::MessageId> id_;
  std::optional<double> hz_;
  std::optional<double> seconds_;
};

}  // namespace

std::unique_ptr<Command> make_rate() { return std::make_unique<RateCommand>(); }

}  // namespace mavloom::app
