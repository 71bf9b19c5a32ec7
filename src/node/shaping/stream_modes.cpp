#include "node/shaping/stream_modes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/content_error.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/os/file.hpp"
#include "node/config/link_options.hpp"

namespace mavloom::node {
namespace {

using Ids = std::vector<wire::MessageId>;

constexpr std::size_t max_mode_file_size = 1U << 20U;

const dialect::Dialect& or_builtin(const dialect::Dialect* dialect) {
  return dialect != nullptr ? *dialect : dialect::Dialect::builtin();
}

Result<double> read_hz(std::string_view text) {
  if (base::equal_ignoring_case(text, "unlimited")) return schedule::each_sample;
  if (base::parse_number(text) == 0.0) return 0;
  return base::number_between(text, min_stream_hz, max_stream_hz);
}

template <class Read, class Value>
Result<> read_pairs(std::string_view list, const dialect::Dialect* dialect,
                    std::map<wire::MessageId, Value>& target, Read read) {
  for (const std::string_view item : base::split(list, ',')) {
    if (base::trim(item).empty()) continue;
    const std::size_t mark = item.find_first_of(":=");
    if (mark == std::string_view::npos) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("'{}' is not a name and a number, such as ATTITUDE:10", item));
    }
    const Result<NamedMessages> named = messages_named(base::trim(item.substr(0, mark)), dialect);
    if (!named) return fail(named.error());
    const Result<double> number = read(base::trim(item.substr(mark + 1)));
    if (!number)
      return fail(number.error().code,
                  fmt::format("{}: {}", item.substr(0, mark), number.error().message));
    for (const wire::MessageId id : named->ids) target[id] = Value{*number};
  }
  return {};
}

Result<> check_defined(const StreamRates& rates, const dialect::Dialect* dialect) {
  for (const auto& [id, rate] : rates) {
    if (or_builtin(dialect).message(id) == nullptr) {
      return fail(ErrorCode::not_found, fmt::format("no message has the id {}", id));
    }
  }
  return {};
}

StreamMode resolve(const schedule::LinkMode& mode, const dialect::Dialect* dialect) {
  StreamMode resolved{.bandwidth = mode.bandwidth};
  for (const schedule::ModeStream& stream : mode.streams) {
    if (const dialect::Message* message = or_builtin(dialect).message(stream.message)) {
      // The table is in single precision, where 0.1 is not quite 0.1.
      const double hz = base::parse_number(fmt::format("{}", stream.hz)).value_or(stream.hz);
      resolved.streams[message->spec.id] = {.hz = hz};
    }
  }
  return resolved;
}

// A comma separates words unless it stands between digits, where it is a decimal mark.
std::vector<std::string> words_of(std::string_view line) {
  const auto is_digit = [&](std::size_t i) {
    return i < line.size() && line[i] >= '0' && line[i] <= '9';
  };
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < line.size() && line[i] != '#'; ++i) {
    if (line[i] == ',' && words.size() > 1 && is_digit(i - 1) && is_digit(i + 1)) {
      words.back() += '.';
    } else if (std::string_view(" \t,;:=\"").find(line[i]) == std::string_view::npos) {
      words.back() += line[i];
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

Result<StreamRate> read_stream(const std::vector<std::string>& words) {
  if (words.size() < 2)
    return fail(ErrorCode::invalid_data, fmt::format("{} needs a rate in hertz", words[0]));
  StreamRate rate;
  Result<> read = read_hz(words[1]).map([&](double hz) { rate.hz = hz; });
  for (std::size_t i = 2; read && i < words.size(); ++i) {
    const std::string word = base::to_lower(words[i]);
    if (word == "constant") {
      rate.constant = true;
    } else if (word == "priority" && i + 1 < words.size()) {
      read = base::number_between(words[++i], 0.01, 100).map([&](double v) { rate.priority = v; });
    } else if (word == "min" && i + 1 < words.size()) {
      read = base::number_between(words[++i], 0, max_stream_hz).map([&](double v) {
        rate.min_hz = v;
      });
    } else if (word != "hz") {
      read = fail(ErrorCode::invalid_data,
                  fmt::format("'{}' is not priority=N, min=HZ or constant", words[i]));
    }
  }
  return read.map([&] { return rate; });
}

Result<> read_mode_line(const std::vector<std::string>& words, StreamMode& mode,
                        const dialect::Dialect* dialect) {
  if (base::equal_ignoring_case(words[0], "version")) {
    if (words.size() == 2 && words[1] == "1") return {};
    return fail(ErrorCode::unsupported, "only version 1 of mode files can be read");
  }
  if (base::equal_ignoring_case(words[0], "include")) {
    const auto* found = schedule::find_px4_mode(base::to_lower(words.back()));
    if (words.size() != 2 || found == nullptr)
      return fail(ErrorCode::invalid_data, "include needs one built-in mode");
    const StreamMode included = resolve(*found, dialect);
    for (const auto& [id, rate] : included.streams) mode.streams[id] = rate;
    mode.bandwidth = included.bandwidth;
    return {};
  }
  return messages_named(words[0], dialect).and_then([&](const NamedMessages& named) {
    return read_stream(words).map([&](const StreamRate& rate) {
      for (const wire::MessageId id : named.ids) mode.streams[id] = rate;
    });
  });
}

}  // namespace

// RC_CHANNELS names both a message and a group. It is the message; the group is RC_CHAN.
Result<NamedMessages> messages_named(std::string_view name, const dialect::Dialect* dialect) {
  const Result<wire::MessageId> id = OptionValue{name, dialect}.message(name);
  if (id) return NamedMessages{{*id}};
  if (base::equal_ignoring_case(name, "all")) return NamedMessages{members_of_group(0), true};
  for (const schedule::StreamGroup& group : schedule::ardupilot_groups()) {
    if (base::equal_ignoring_case(name, group.name) ||
        base::equal_ignoring_case(name, group.parameter)) {
      return NamedMessages{members_of(group), true};
    }
  }
  return fail(ErrorCode::not_found, fmt::format("no message or stream group is named '{}'", name));
}

Ids members_of(const schedule::StreamGroup& group) {
  Ids ids;
  for (const std::string_view name : group.messages) {
    if (const auto* message = dialect::Dialect::builtin().message(name)) {
      ids.push_back(message->spec.id);
    }
  }
  return ids;
}

Ids members_of_group(std::uint8_t request_id) {
  Ids ids;
  for (const schedule::StreamGroup& group : schedule::ardupilot_groups()) {
    if (request_id != 0 && request_id != group.request_id) continue;
    for (const wire::MessageId id : members_of(group)) ids.push_back(id);
  }
  return ids;
}

Result<StreamRates> parse_rates(std::string_view list, const dialect::Dialect* dialect) {
  StreamRates rates;
  return read_pairs(list, dialect, rates, read_hz)
      .and_then([&] { return check_defined(rates, dialect); })
      .map([&] { return rates; });
}

Result<> read_per_message(const OptionValue& value, std::map<wire::MessageId, double>& target,
                          double min, double max) {
  return read_pairs(value.text, value.dialect, target,
                    [&](std::string_view text) { return base::number_between(text, min, max); });
}

Result<StreamMode> find_mode(std::string_view name_or_path, const dialect::Dialect* dialect) {
  if (const auto* mode = schedule::find_px4_mode(base::to_lower(name_or_path))) {
    return resolve(*mode, dialect);
  }
  const Result<std::string> text =
      os::read_text_file(std::string(name_or_path), max_mode_file_size);
  if (!text) {
    std::string names;
    for (const schedule::LinkMode& mode : schedule::px4_modes())
      names += fmt::format(" {}", mode.name);
    return fail(text.error().code,
                fmt::format("'{}' is neither a mode nor a mode file ({}). The modes are:{}",
                            name_or_path, text.error().message, names));
  }
  StreamMode mode;
  std::size_t number = 0;
  for (const std::string_view line : base::split(*text, '\n')) {
    ++number;
    const std::vector<std::string> words = words_of(line);
    if (words.empty()) continue;
    if (const Result<> read = read_mode_line(words, mode, dialect); !read) {
      return fail(
          base::as_content_error(read.error()).within(fmt::format("{}:{}", name_or_path, number)));
    }
  }
  if (mode.streams.empty())
    return fail(ErrorCode::invalid_data, fmt::format("{} names no stream", name_or_path));
  return check_defined(mode.streams, dialect).map([&] { return mode; });
}

StreamRate rate_in(const StreamMode& mode, const ShapingConfig& link, wire::MessageId id) {
  const auto in_mode = mode.streams.find(id);
  const bool beats = id == msg::Heartbeat::message_spec.id &&
                     mode.bandwidth != schedule::LinkMode::Bandwidth::high_latency;
  StreamRate rate = in_mode != mode.streams.end() ? in_mode->second : StreamRate{beats ? 1.0 : 0.0};
  if (const auto own = link.streams.find(id); own != link.streams.end()) rate.hz = own->second.hz;
  return rate;
}

StreamRates rates_for(const StreamMode& mode, const ShapingConfig& link) {
  StreamRates rates = mode.streams;
  rates.insert(link.streams.begin(), link.streams.end());
  rates.try_emplace(msg::Heartbeat::message_spec.id);
  for (auto& [id, rate] : rates) rate = rate_in(mode, link, id);
  return rates;
}

schedule::StreamSettings settings_for(wire::MessageId id, const StreamRate& rate,
                                      const ShapingConfig& link) {
  const auto of_link = [id](const std::map<wire::MessageId, double>& values, double otherwise) {
    const auto found = values.find(id);
    return found == values.end() ? otherwise : found->second;
  };
  using enum schedule::StreamKind;
  return {.interval = from_seconds(1 / std::max(rate.hz, min_stream_hz)),
          .kind = id == msg::Heartbeat::message_spec.id ? timed
                  : rate.constant                       ? constant
                                                        : adjustable,
          .priority = static_cast<float>(of_link(link.priorities, rate.priority)),
          .min_hz = static_cast<float>(of_link(link.min_rates, rate.min_hz))};
}

}  // namespace mavloom::node
