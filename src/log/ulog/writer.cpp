#include <fmt/core.h>

#include "log/bytes.hpp"
#include "log/encode.hpp"
#include "log/ulog/formats.hpp"
#include "log/ulog/messages.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/writers.hpp"

namespace mavloom::log {
namespace {

constexpr std::size_t bytes_between_syncs = 65'536;

template <class Number>
std::string bytes_of(Number number) {
  std::string bytes;
  append_number(bytes, number);
  return bytes;
}

}  // namespace

struct UlogWriter::State {
  explicit State(std::string& text) : out(text) {}

  void put(char letter, std::string_view body) {
    append_number(out, static_cast<std::uint16_t>(body.size()));
    out.append(1, letter).append(body);
    since_sync += body.size();
  }

  Result<> put_checked(char letter, std::string_view body) {
    if (body.size() > ulog::max_body_size) {
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("a ULog's {} is at most {} bytes", ulog::label_of(letter),
                              ulog::max_body_size));
    }
    put(letter, body);
    return {};
  }

  Result<> put_pair(char letter, std::string_view type, std::string_view name,
                    std::string_view value) {
    const std::string key = fmt::format("{} {}", type, name);
    if (!is_identifier(name) || key.size() > 255) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("'{}' is no name for a ULog's {}", name, ulog::label_of(letter)));
    }
    return put_checked(letter, (static_cast<char>(key.size()) + key).append(value));
  }

  std::string& out;
  TypeStore store;
  ulog::Formats formats;
  std::vector<const Layout*> topics;
  bool has_data_section = false;
  std::size_t since_sync = 0;
};

UlogWriter::UlogWriter(std::string& out, std::uint64_t start_us)
    : state_(std::make_unique<State>(out)) {
  out.append(ulog::magic).append(1, '\x01');
  append_number(out, start_us);
  state_->put('B', std::string(ulog::flags_size, '\0'));
}
UlogWriter::UlogWriter(UlogWriter&&) noexcept = default;
UlogWriter& UlogWriter::operator=(UlogWriter&&) noexcept = default;
UlogWriter::~UlogWriter() = default;

Result<> UlogWriter::define(std::string_view name, std::string_view fields) {
  const auto wrong = [&](std::string_view cause) {
    return fail(ErrorCode::invalid_argument, fmt::format("cannot define {}: {}", name, cause));
  };
  if (state_->has_data_section) return wrong("formats come before the first subscription or text");
  if (!ulog::is_format_name(name) || name.size() > 100)
    return wrong("a name is at most 100 letters, digits and any of _-/");
  if (fields.ends_with(';')) fields.remove_suffix(1);
  for (const std::string_view field : base::split(fields, ';')) {
    const auto declaration = ulog::parse_declaration(field);
    if (!declaration || !is_identifier(declaration->name)) {
      return wrong(fmt::format("'{}' is not TYPE NAME or TYPE[SIZE] NAME", field));
    }
  }
  const std::string body = fmt::format("{}:{};", name, fields);
  if (body.size() > ulog::max_body_size || !state_->formats.add(body, state_->store)) {
    return wrong("it is defined already, or too large");
  }
  state_->put('F', body);
  return {};
}

Result<> UlogWriter::information(std::string_view key, std::string_view text) {
  return state_->put_pair('I', fmt::format("char[{}]", text.size()), key, text);
}

Result<> UlogWriter::information(std::string_view key, std::uint32_t number) {
  return state_->put_pair('I', "uint32_t", key, bytes_of(number));
}

Result<> UlogWriter::parameter(std::string_view name, std::int32_t value) {
  return state_->put_pair('P', "int32_t", name, bytes_of(value));
}

Result<> UlogWriter::parameter(std::string_view name, float value) {
  return state_->put_pair('P', "float", name, bytes_of(value));
}

Result<UlogWriter::Topic> UlogWriter::subscribe(std::string_view name, std::uint8_t multi_id) {
  State& state = *state_;
  const auto wrong = [&](std::string_view cause) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("cannot subscribe to {}: {}", name, cause));
  };
  const Layout* layout = state.formats.layout_for(name, multi_id, state.store);
  if (layout == nullptr || layout->size + sizeof(Topic) > ulog::max_body_size) {
    return wrong("it or a type in it is not defined, or it is too large");
  }
  if (layout->time_field == nullptr) return wrong("it has no uint64_t timestamp");
  if (std::ranges::count(state.topics, layout) != 0)
    return wrong("that instance has a subscription");
  const auto id = static_cast<std::uint16_t>(state.topics.size());
  state.topics.push_back(layout);
  state.has_data_section = true;
  state.put('A', (bytes_of(multi_id) + bytes_of(id)).append(name));
  return Topic{id};
}

Result<> UlogWriter::write(Topic topic, std::span<const Value> values) {
  State& state = *state_;
  const auto id = static_cast<std::uint16_t>(topic);
  if (id >= state.topics.size())
    return fail(ErrorCode::invalid_argument, "this writer has not subscribed to that topic");
  const auto payload = encode_payload(*state.topics[id], values);
  if (!payload) return fail(payload.error());
  if (state.since_sync >= bytes_between_syncs) {
    state.put('S', ulog::sync_bytes);
    state.since_sync = 0;
  }
  // The trailing padding is left out, since pyulog takes data that has it for corrupt.
  state.put('D', bytes_of(id).append(*payload, 0, state.topics[id]->written_size));
  return {};
}

Result<> UlogWriter::text(std::uint64_t time_us, int severity, std::string_view message) {
  if (severity < 0 || severity > 7)
    return fail(ErrorCode::invalid_argument, "a severity is from 0 to 7");
  const std::string body = (static_cast<char>('0' + severity) + bytes_of(time_us)).append(message);
  return state_->put_checked('L', body).map([&] { state_->has_data_section = true; });
}

void UlogWriter::dropout(std::uint16_t milliseconds) { state_->put('O', bytes_of(milliseconds)); }

}  // namespace mavloom::log
