#include <fmt/core.h>

#include "log/bytes.hpp"
#include "log/dataflash/catalogue.hpp"
#include "log/encode.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/writers.hpp"

namespace mavloom::log {
namespace {

// ArduPilot names units by these characters.
constexpr std::array<std::pair<char, std::string_view>, 36> unit_labels = {{
    {'-', ""},           {'?', "UNKNOWN"},    {'A', "A"},
    {'a', "Ah"},         {'d', "deg"},        {'b', "B"},
    {'B', "B/s"},        {'k', "deg/s"},      {'D', "deglatitude"},
    {'e', "deg/s/s"},    {'E', "rad/s"},      {'G', "Gauss"},
    {'h', "degheading"}, {'i', "A.s"},        {'J', "W.s"},
    {'l', "l"},          {'L', "rad/s/s"},    {'m', "m"},
    {'n', "m/s"},        {'o', "m/s/s"},      {'O', "degC"},
    {'%', "%"},          {'S', "satellites"}, {'s', "s"},
    {'q', "rpm"},        {'r', "rad"},        {'U', "deglongitude"},
    {'u', "ppm"},        {'v', "V"},          {'P', "Pa"},
    {'w', "Ohm"},        {'W', "Watt"},       {'X', "W.h"},
    {'Y', "us"},         {'z', "Hz"},         {'#', "instance"},
}};

// Readers expect 128 to be FMT. The last three of the ids are for units.
constexpr std::uint8_t fmtu_id = 251;
constexpr std::uint8_t unit_id = 252;
constexpr std::uint8_t mult_id = 253;

Result<> check_definition(const DataflashWriter::Definition& definition) {
  const auto wrong = [&](std::string_view cause) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("cannot define {}: {}", definition.name, cause));
  };
  const std::size_t count = definition.format.size();
  const auto length = dataflash::length_for(definition.format);
  const auto labels = base::split(definition.labels, ',');
  if (!is_identifier(definition.name) || definition.name.size() > 4) {
    return wrong("a name is 1 to 4 letters or digits");
  }
  if (!length || count > 16) return wrong("a format is at most 16 of bBhHiIqQgfdnNZcCeELMa");
  if (*length > 255) return wrong("a record is at most 255 bytes");
  if (definition.labels.size() > 64) return wrong("labels are at most 64 characters in all");
  if (count == 0 ? !definition.labels.empty()
                 : labels.size() != count || !std::ranges::all_of(labels, is_identifier)) {
    return wrong("each field needs one label");
  }
  for (const std::string_view ids : {definition.units, definition.multipliers}) {
    if (!ids.empty() && ids.size() != count)
      return wrong("units and multipliers are a character a field");
  }
  return {};
}

}  // namespace

struct DataflashWriter::State {
  explicit State(std::string& text) : out(text) {}

  Result<> write(std::uint8_t id, std::span<const Value> values) {
    const Layout* layout = by_id[id];
    if (layout == nullptr)
      return fail(ErrorCode::invalid_argument, "this writer has not defined that type");
    const auto payload = encode_payload(*layout, values);
    if (!payload) return fail(payload.error());
    out.append(dataflash::marker).append(1, static_cast<char>(id)).append(*payload);
    if (layout->time_field != nullptr && layout->time_field->type == StoredType::uint64) {
      latest_us = Record{.type = layout, .payload = as_bytes(*payload)}.value(*layout->time_field);
    }
    return {};
  }

  // These values are known to fit.
  void put(std::uint8_t id, std::initializer_list<Value> values) {
    write(id, {values.begin(), values.size()});
  }

  void announce(std::uint8_t id, const Definition& definition) {
    const std::size_t length = *dataflash::length_for(definition.format);
    by_id[id] =
        catalogue.layout_for({id, length, definition.name, definition.format, definition.labels});
    put(dataflash::fmt_definition.id,
        {id, length, definition.name, definition.format, definition.labels});
  }

  void announce_units() {
    announce(fmtu_id, {"FMTU", "QBNN", "TimeUS,FmtType,UnitIds,MultIds"});
    announce(unit_id, {"UNIT", "QbZ", "TimeUS,Id,Label"});
    announce(mult_id, {"MULT", "Qbd", "TimeUS,Id,Mult"});
    for (const auto& [id, label] : unit_labels) put(unit_id, {latest_us, int{id}, label});
    put(mult_id, {latest_us, int{'-'}, 0});
    put(mult_id, {latest_us, int{'?'}, 1});
    for (const auto& [id, factor] : dataflash::multipliers)
      put(mult_id, {latest_us, int{id}, factor});
  }

  std::string& out;
  TypeStore store;
  dataflash::Catalogue catalogue{store, RecordType::Encoding::binary};
  std::array<const Layout*, 256> by_id{};
  std::uint8_t next_id = 1;
  Value latest_us = 0;
};

DataflashWriter::DataflashWriter(std::string& out) : state_(std::make_unique<State>(out)) {
  const dataflash::Definition& fmt = dataflash::fmt_definition;
  state_->announce(fmt.id, {fmt.name, fmt.format, fmt.labels});
}
DataflashWriter::DataflashWriter(DataflashWriter&&) noexcept = default;
DataflashWriter& DataflashWriter::operator=(DataflashWriter&&) noexcept = default;
DataflashWriter::~DataflashWriter() = default;

Result<DataflashWriter::Type> DataflashWriter::define(const Definition& definition) {
  if (const Result<> checked = check_definition(definition); !checked) return fail(checked.error());
  State& state = *state_;
  const auto is_taken = [&](const Layout* other) {
    return other != nullptr && other->name == definition.name;
  };
  if (std::ranges::any_of(state.by_id, is_taken)) {
    return fail(ErrorCode::already_exists,
                fmt::format("cannot define {}: it is defined already", definition.name));
  }
  if (state.next_id == dataflash::fmt_definition.id) ++state.next_id;
  if (state.next_id == fmtu_id)
    return fail(ErrorCode::limit_exceeded,
                fmt::format("cannot define {}: all type numbers are in use", definition.name));
  const std::uint8_t id = state.next_id++;
  state.announce(id, definition);
  if (definition.units.empty() && definition.multipliers.empty()) return Type{id};

  if (state.by_id[fmtu_id] == nullptr) state.announce_units();
  const std::string none(definition.format.size(), '-');
  state.put(fmtu_id, {state.latest_us, id, definition.units.empty() ? none : definition.units,
                      definition.multipliers.empty() ? none : definition.multipliers});
  return Type{id};
}

Result<> DataflashWriter::write(Type type, std::span<const Value> values) {
  return state_->write(static_cast<std::uint8_t>(type), values);
}

}  // namespace mavloom::log
