#include <fmt/core.h>

#include <utility>

#include "node/parameters/parameter_session.hpp"

namespace mavloom::node {
namespace {

using autopilot::ParameterDescription;
using service::ParameterValue;

// The highest bit of a signed integer makes it negative, so a mask is taken as bits and not as a
// number.
ParameterValue named_value_for(const ParameterDescription& about, double number,
                               const ParameterValue& held) {
  constexpr std::size_t widest_mask_bytes = 4;
  const bool fits_as_mask = !about.bits.empty() && held.is_integer() && number >= 0 &&
                            held.size() <= widest_mask_bytes &&
                            number < static_cast<double>(std::uint64_t{1} << (8 * held.size()));
  return fits_as_mask ? ParameterValue::from_bits(held.type(), static_cast<std::uint64_t>(number))
                      : ParameterValue(number);
}

// A number within its range costs no request here.
service::Outcome<ParameterValue> checked_value(ParameterSession& session,
                                               const ParameterDescription& about,
                                               const std::string& text) {
  Result<ParameterValue> value = ParameterValue(text).as(service::ParameterType::real64);
  if (value && about.allows(value->number())) return {service::confirmed(), text};
  const auto held = session.get(about.name);
  if (!held) return {service::Completion(held)};
  const service::ParameterType type = held.value.value.type();
  if (type == service::ParameterType::text) return {service::confirmed(), text};
  if (!value) {
    value = about.value_named(text).map(
        [&](double number) { return named_value_for(about, number, held.value.value); });
  }
  if (value) value = value->as(type);
  if (!value) {
    return {service::failed(service::FailureKind::bad_request,
                            about.name + ": " + value.error().message)};
  }
  if (*value == held.value.value) return {service::confirmed(), *value};
  if (const auto objection = session.range_objection(about, *value))
    return {service::failed(service::FailureKind::refused, about.name + ": " + *objection)};
  return {service::confirmed(), *value};
}

void warn_of_unnamed_value(const ParameterSession& session, const ParameterDescription& about,
                           const ParameterValue& value) {
  const bool is_choice = !about.values.empty() && about.bits.empty() && !about.min && !about.max;
  if (is_choice && about.meaning_of(value.number()).empty())
    session.warn(fmt::format("{} is none of the named values of {}", value.to_text(), about.name));
}

}  // namespace

service::Outcome<DescribedParameter> set_parameter(Ground& ground,
                                                   const service::RemoteComponent& vehicle,
                                                   const std::string& name,
                                                   const std::string& value,
                                                   const ParameterJobOptions& options) {
  ParameterSession session(ground, vehicle, options);
  DescribedParameter result{session.spelt(name)};
  const bool is_number = ParameterValue(value).as(service::ParameterType::real64).has_value();
  // A value's name cannot do without the catalogue. Only an extended parameter can hold text.
  const bool is_name = !is_number && !options.protocol.extended;
  const ParameterDescription* about =
      is_name ? session.catalogue().value.find(result.name)
              : session.description_for_write(result.name, longest_optional_download);
  service::Outcome<ParameterValue> wanted{service::confirmed(), value};
  if (about != nullptr) {
    result.description = *about;
    wanted = checked_value(session, *about, value);
    if (!wanted) return {service::Completion(wanted), std::move(result)};
  }
  auto set = session.job().await<service::Parameter>(
      [&](auto done) { return session.client().set(result.name, wanted.value, done); });
  if (!set.value.name.empty() && (set || set.cause == service::FailureKind::mismatch))
    result.value = set.value.value;
  if (set && about != nullptr) warn_of_unnamed_value(session, *about, set.value.value);
  if (is_name && set.cause == service::FailureKind::bad_request && !session.catalogue())
    set.message += ", and its values' names are not known: " + session.catalogue().message;
  return {session.with_suggestion(set, result.name), std::move(result)};
}

}  // namespace mavloom::node
