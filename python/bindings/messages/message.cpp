#include "bindings/messages/message.hpp"

#include <nanobind/nanobind.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <span>
#include <string>

#include "bindings/messages/field_values.hpp"
#include "bindings/text.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::python {
namespace {

// A hub needs each spec for as long as it lives, which may be longer than the message's dialect.
// The table is not freed at exit, when a link's thread may still be running. The GIL guards it.
const wire::MessageSpec& lasting_copy_of(const wire::MessageSpec& spec) {
  static auto* const copies = new std::map<wire::MessageId, std::list<wire::MessageSpec>>();
  auto& of_this_id = (*copies)[spec.id];
  const auto found = std::ranges::find(of_this_id, spec);
  return found != of_this_id.end() ? *found : of_this_id.emplace_back(spec);
}

}  // namespace

std::optional<Message> Message::received(const dialect::Dialect& dialect, wire::Frame frame,
                                         std::optional<WallTime> time) {
  const dialect::Message* definition = dialect.message(frame.id());
  if (definition == nullptr || frame.spec() == nullptr) return std::nullopt;
  return Message(dialect, *definition, frame, time);
}

Message Message::compose(const dialect::Dialect& dialect, std::string_view name,
                         const nanobind::dict& fields) {
  const dialect::Message& definition = definition_named(dialect, name);
  std::array<std::uint8_t, wire::max_payload_size> bytes{};
  const auto payload = std::span(bytes).first(definition.spec.full_length);
  for (const dialect::Field& field : definition.fields) {
    if (field.is_protocol_version) payload[field.offset] = msg::Heartbeat{}.mavlink_version;
  }
  for (const auto [key, value] : fields) {
    write_field(definition, field_named(definition, utf8_of(key)), value, payload);
  }
  return {dialect, definition, wire::pack({}, definition.spec, payload).frame()};
}

service::Packet Message::packet() const {
  const wire::Bytes sent = payload();
  const std::size_t known = std::min<std::size_t>(sent.size(), definition_->spec.full_length);
  return {lasting_copy_of(definition_->spec), sent.first(known)};
}

const dialect::Message& definition_named(const dialect::Dialect& dialect, std::string_view name) {
  if (const dialect::Message* definition = dialect.message(name)) return *definition;
  nanobind::list names;
  for (const dialect::Message& each : dialect.messages()) names.append(text_of(each.name));
  raise_missing_key("there is no message '" + std::string(name) + "'" +
                    suggestion(name, names, ": load the XML file that defines it as a dialect"));
}

}  // namespace mavloom::python
