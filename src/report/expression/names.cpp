#include "report/expression/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>

#include "mavloom/base/text.hpp"
#include "report/expression/near_name.hpp"
#include "report/expression/spelling.hpp"

namespace mavloom::reports {
namespace {

using SameName = bool (*)(std::string_view one, std::string_view other);

bool is_same_text(std::string_view one, std::string_view other) { return one == other; }

// A field or a signal that a name may mean.
struct NameMeaning {
  const Stream* stream = nullptr;
  const log::CompactColumn* column = nullptr;
  const analysis::Signal* signal = nullptr;
  std::string spelling;  // Meanings that differ only in instance or sender have the same.
  const analysis::Flight* flight = nullptr;  // It has `signal`.
};

std::string spell_signal(const analysis::Signal& signal) {
  return signal.instance == 0 ? signal.id : fmt::format("{}[{}]", signal.id, signal.instance);
}

std::string spell_stream(const WrittenName& name) {
  std::string text = spell_type(name.type);
  if (name.instance) text += fmt::format("[{}]", spell_instance(*name.instance));
  if (name.sender) text += fmt::format("@{}/{}", name.sender->system, name.sender->component);
  if (name.type_ordinal) text += fmt::format("#{}", *name.type_ordinal);
  return text;
}

std::string spell_name(const WrittenName& name) {
  std::string text = spell_stream(name);
  if (name.field) text += '.' + spell_field(*name.field);
  if (name.field_ordinal > 1) text += fmt::format("#{}", name.field_ordinal);
  return text;
}

// The streams that fit the name, with the one that a bare name means first.
std::vector<const Stream*> streams_named(const WrittenName& name, const NameScope& scope,
                                         SameName same) {
  std::vector<const Stream*> found;
  for (const Stream& stream : scope.streams) {
    const bool is_from_sender = name.sender ? stream.table->source == name.sender
                                            : stream.sender != Stream::Sender::other_vehicle;
    if (is_from_sender && same(stream.type_name(), name.type) &&
        (!name.instance || same(stream.instance, *name.instance)) &&
        name.type_ordinal.value_or(stream.ordinal) == stream.ordinal)
      found.push_back(&stream);
  }
  std::ranges::stable_sort(found, {}, [&](const Stream* stream) {
    return std::pair(stream->sender,
                     !name.instance && stream->table->type->instance_field != nullptr);
  });
  return found;
}

void add_fields_named(const WrittenName& name, const NameScope& scope, SameName same,
                      std::vector<NameMeaning>& meanings) {
  if (!name.field) return;
  for (const Stream* stream : streams_named(name, scope, same)) {
    std::map<std::string, std::size_t> counts;
    for (const log::CompactColumn& column : stream->table->columns) {
      const std::string field = column.element.name();
      if (!same(field, *name.field) || ++counts[field] != name.field_ordinal) continue;
      WrittenName as_logged = name;
      as_logged.type = stream->type_name();
      as_logged.field = field;
      if (name.instance) as_logged.instance = stream->instance;
      meanings.push_back({stream, &column, nullptr, spell_name(as_logged)});
    }
  }
}

void add_signals_named(const WrittenName& name, const NameScope& scope, SameName same,
                       std::vector<NameMeaning>& meanings) {
  if (name.sender || name.type_ordinal || name.field_ordinal > 1) return;
  std::string written = name.field ? name.type + '.' + *name.field : name.type;
  if (name.instance) written += '[' + *name.instance + ']';
  if (!written.ends_with(']')) written += "[0]";
  for (const analysis::Flight* flight : scope.flights) {
    for (const analysis::Signal& signal : flight->signal_list) {
      if (same(fmt::format("{}[{}]", signal.id, signal.instance), written))
        meanings.push_back({nullptr, nullptr, &signal, spell_signal(signal), flight});
    }
  }
}

// A curve has one file, so a flight whose signal comes from the session's other log is left out.
ExpressionCurve curve_of_signal(std::span<const NameMeaning> in_each_flight,
                                const NameScope& scope) {
  const analysis::Signal& first = *in_each_flight.front().signal;
  const CurveDescription description{first.unit, first.origin.message, first.origin.fields};
  if (in_each_flight.size() == 1)
    return {{scope.points_of(*in_each_flight.front().flight, first), first.origin.file},
            description};
  std::vector<Point> points;
  for (const NameMeaning& meaning : in_each_flight) {
    if (meaning.signal->origin.file != first.origin.file) continue;
    const std::size_t earlier_count = points.size();
    for (const Point point : scope.points_of(*meaning.flight, *meaning.signal)) {
      if (earlier_count == 0 || point.time > points[earlier_count - 1].time)
        points.push_back(point);
    }
  }
  return {{analysis::Points(points), first.origin.file}, description};
}

std::string why_stream_lacks_field(const WrittenName& name, const Stream& stream) {
  NearName near(name.field.value_or(""));
  std::string example;
  const std::vector<std::string> expressions = stream.expressions();
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    const log::Element& element = stream.table->columns[i].element;
    if (element.field->is_text()) continue;
    if (name.field && base::equal_ignoring_case(element.name(), *name.field + "[0]")) {
      return fmt::format("{} is an array; choose an element, such as {}", spell_name(name),
                         expressions[i]);
    }
    near.consider(element.name(), expressions[i]);
    const bool is_stamp = base::to_lower(element.name()).starts_with("time");
    if (example.empty() && !is_stamp) example = expressions[i];
  }
  if (name.field) {
    const std::string field = spell_name(name).substr(spell_stream(name).size() + 1);
    return fmt::format("{} has no field {}{}", stream.label, field, near.question());
  }
  if (example.empty()) return stream.label + " is a message with nothing to plot";
  return fmt::format("{} is a message; name one of its fields, such as {}", stream.label, example);
}

// Lists the instances and senders that the log has of this type, if it has any.
std::string labels_of_type(const WrittenName& name, const NameScope& scope) {
  constexpr std::size_t max_listed = 6;
  std::string labels;
  std::size_t count = 0;
  for (const Stream& stream : scope.streams) {
    if (base::equal_ignoring_case(stream.type_name(), name.type) && ++count <= max_listed)
      labels.append(labels.empty() ? "" : ", ").append(stream.label);
  }
  return count > max_listed ? fmt::format("{} and {} more", labels, count - max_listed) : labels;
}

std::string_view without_index(std::string_view element) {
  return element.substr(0, element.rfind('['));
}

// A name with a field is compared with whole names, and one without it with types and fields.
std::string question_of_near_name(const WrittenName& name, const NameScope& scope) {
  NearName near(name.field ? name.type + '.' + *name.field : name.type);
  for (const analysis::Flight* flight : scope.flights) {
    for (const analysis::Signal& signal : flight->signal_list)
      near.consider(signal.id, spell_signal(signal));
  }
  for (const Stream& stream : scope.streams) {
    const std::string prefix = name.field ? std::string(stream.type_name()) + '.' : "";
    const std::vector<std::string> expressions = stream.expressions();
    if (!name.field) near.consider(stream.type_name(), stream.label);
    for (std::size_t i = 0; i < expressions.size(); ++i) {
      const log::Element& element = stream.table->columns[i].element;
      if (element.field->is_text()) continue;
      near.consider(prefix + element.name(), expressions[i]);
      // An array is named without an index where it is a quaternion.
      if (expressions[i].ends_with("[0]"))
        near.consider(without_index(prefix + element.name()), without_index(expressions[i]));
    }
  }
  return near.question();
}

std::string why_unknown(const WrittenName& name, const NameScope& scope) {
  const auto streams = streams_named(name, scope, base::equal_ignoring_case);
  if (!streams.empty()) return why_stream_lacks_field(name, *streams.front());
  if (const std::string labels = labels_of_type(name, scope); !labels.empty())
    return fmt::format("the log has no {}, but it has {}", spell_stream(name), labels);
  return fmt::format("there is no field or signal {}{}", spell_name(name),
                     question_of_near_name(name, scope));
}

std::vector<NameMeaning> meanings_of(const WrittenName& name, const NameScope& scope) {
  std::vector<NameMeaning> meanings;
  add_fields_named(name, scope, is_same_text, meanings);
  if (meanings.empty()) add_signals_named(name, scope, is_same_text, meanings);
  if (!meanings.empty()) return meanings;
  add_fields_named(name, scope, base::equal_ignoring_case, meanings);
  add_signals_named(name, scope, base::equal_ignoring_case, meanings);
  return meanings;
}

}  // namespace

Result<ExpressionCurve> look_up_name(const WrittenName& name, const NameScope& scope) {
  std::vector<NameMeaning> meanings = meanings_of(name, scope);
  if (meanings.empty()) return fail(ErrorCode::invalid_argument, why_unknown(name, scope));
  const NameMeaning& first = meanings.front();
  for (const NameMeaning& other : meanings) {
    if (other.spelling == first.spelling) continue;
    return fail(ErrorCode::invalid_argument, fmt::format("{} could be {} or {}", spell_name(name),
                                                         first.spelling, other.spelling));
  }
  if (first.signal != nullptr) return curve_of_signal(meanings, scope);
  const log::Element& element = first.column->element;
  if (element.field->is_text())
    return fail(ErrorCode::invalid_argument, first.spelling + " is text, and not a number");
  return ExpressionCurve{{*first.stream, *first.column},
                         {element.field->unit, first.stream->table->type->name, {element.name()}}};
}

Result<std::vector<ExpressionCurve>> look_up_quaternion(const WrittenName& name,
                                                        const NameScope& scope) {
  for (const auto& suffixes :
       {std::array{"[0]", "[1]", "[2]", "[3]"}, std::array{"1", "2", "3", "4"}}) {
    std::vector<ExpressionCurve> parts;
    for (const char* suffix : suffixes) {
      WrittenName part = name;
      part.field = name.field.value_or("q") + suffix;
      if (meanings_of(part, scope).empty()) break;
      Result<ExpressionCurve> found = look_up_name(part, scope);
      if (!found) return fail(found.error());
      parts.push_back(std::move(*found));
    }
    if (parts.size() == suffixes.size()) return parts;
  }
  const bool is_known = !meanings_of(name, scope).empty() ||
                        !streams_named(name, scope, base::equal_ignoring_case).empty();
  return fail(ErrorCode::invalid_argument,
              is_known ? spell_name(name) + " is not a quaternion, which is an array of four"
                       : why_unknown(name, scope));
}

}  // namespace mavloom::reports
