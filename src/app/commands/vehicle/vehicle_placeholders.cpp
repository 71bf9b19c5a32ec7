#include "app/commands/vehicle/vehicle_placeholders.hpp"

#include <tuple>

#include "mavloom/wire/pack.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::app {
namespace {

using PlaceholderPayload = std::array<std::uint8_t, wire::max_payload_size>;

PlaceholderPayload without_readings(const dialect::Message& message) {
  PlaceholderPayload payload{};
  for (const dialect::Field& field : message.fields) {
    for (std::size_t i = 0; field.invalid && !field.is_instance && i < field.count(); ++i) {
      std::ignore = field.set_number(payload, *field.invalid, i);
    }
  }
  return payload;
}

}  // namespace

void provide_placeholders(node::Vehicle& vehicle) {
  const node::EventLoop& loop = vehicle.hub().loop();
  for (const dialect::Message& message : vehicle.hub().dialect().messages()) {
    const bool is_state = schedule::as_state(wire::pack({}, message.spec, {}).frame()).has_value();
    if (!is_state || message.spec.id == msg::Heartbeat::message_spec.id) continue;
    vehicle.provide(message.spec, [&loop, &message, boot = loop.now(),
                                   payload = without_readings(message)]() mutable {
      const auto set = [&](std::string_view name, std::int64_t value) {
        if (const auto* field = message.field(name))
          std::ignore = field->set_integer(payload, value);
      };
      const std::int64_t since_boot_us = (loop.now() - boot) / std::chrono::microseconds(1);
      set("time_boot_ms", since_boot_us / 1000 % (std::int64_t{1} << 32U));
      set("time_usec", since_boot_us);
      set("time_unix_usec", loop.wall_time().time_since_epoch().count());
      return service::Packet(message.spec, std::span(payload).first(message.spec.full_length));
    });
  }
}

}  // namespace mavloom::app
