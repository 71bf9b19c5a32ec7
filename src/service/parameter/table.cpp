#include "service/parameter/table.hpp"

#include "service/parameter/codec.hpp"
#include "service/store_format.hpp"

namespace mavloom::service {
namespace {

// A record is the name in 16 bytes, the type, the value's size, and the value.
constexpr std::string_view parameter_store_kind = "parameters";
constexpr std::size_t record_head_size = Parameter::max_name_bytes + 2;

std::string bytes_of(const ParameterValue& value) {
  return {encode_extended(value).chars().data(), value.size()};
}

}  // namespace

bool ParameterTable::Entry::allows(const ParameterValue& value) const {
  return (!rules.min || value.number() >= *rules.min) &&
         (!rules.max || value.number() <= *rules.max);
}

Result<> ParameterTable::use_store(std::unique_ptr<Store> store) {
  if (store_) return fail(ErrorCode::already_exists, "the parameters already have a store");
  const Result<std::string> body = load_store_body(*store, parameter_store_kind);
  if (!body) return fail(body.error());
  for (std::string_view rest = *body; rest.size() >= record_head_size;) {
    const wire::FixedText<Parameter::max_name_bytes> name = rest;
    const auto type = static_cast<std::uint8_t>(rest[record_head_size - 2]);
    const auto bytes =
        rest.substr(record_head_size, static_cast<std::uint8_t>(rest[record_head_size - 1]));
    if (const auto value = decode_extended(bytes, type)) changed_.emplace(name.view(), *value);
    rest.remove_prefix(record_head_size + bytes.size());
  }
  for (Entry& entry : entries_) restore(entry);
  store_ = std::move(store);
  return {};
}

Result<> ParameterTable::declare(const Parameter& initial, const ParameterRules& rules) {
  if (Result<> checked = check_parameter_name(initial.name); !checked) return checked;
  if (const auto fits = initial.value.as(initial.value.type()); !fits) {
    return fail(fits.error().within(initial.name));
  }
  if (entries_.size() == ParameterServer::max_parameters)
    return fail(ErrorCode::limit_exceeded, "there are 32,767 parameters already");
  if (!places_.emplace(initial.name, entries_.size()).second)
    return fail(ErrorCode::already_exists, initial.name + " is declared twice");
  entries_.push_back({initial, rules, static_cast<std::uint16_t>(entries_.size()),
                      static_cast<std::uint16_t>(plain_.size())});
  if (is_plain(initial.value.type())) plain_.push_back(entries_.size() - 1);
  restore(entries_.back());
  return {};
}

void ParameterTable::restore(Entry& entry) const {
  const auto stored = changed_.find(entry.parameter.name);
  if (stored == changed_.end()) return;
  const Result<ParameterValue> value = stored->second.as(entry.parameter.value.type());
  if (value && entry.allows(*value)) entry.parameter.value = *value;
}

const ParameterTable::Entry* ParameterTable::find(std::string_view name) const {
  const auto place = places_.find(name);
  return place == places_.end() ? nullptr : &entries_[place->second];
}

std::uint32_t ParameterTable::hash() const {
  std::string bytes;
  for (const auto& [name, place] : places_) {
    const ParameterValue& value = entries_[place].parameter.value;
    if (is_plain(value.type())) bytes += name + bytes_of(value);
  }
  return crc32_of(bytes);
}

void ParameterTable::set(const Entry& entry, const ParameterValue& value) {
  entries_[entry.index].parameter.value = changed_[entry.parameter.name] = value;
  save();
}

void ParameterTable::write(const Entry& entry, const ParameterValue& value) {
  const std::string& name = entry.parameter.name;
  const auto saving = saving_.find(name);
  const bool is_repeat = saving != saving_.end() && saving->second == value;
  if (is_repeat && !waiting_.contains(name)) return;
  waiting_[name] = value;
  save();
}

bool ParameterTable::is_writing(const Entry& entry) const {
  return waiting_.contains(entry.parameter.name) || saving_.contains(entry.parameter.name);
}

void ParameterTable::save() {
  needs_saving_ = is_saving_;
  if (std::exchange(is_saving_, true)) return;
  saving_ = std::exchange(waiting_, {});
  if (!store_) return on_saved({});

  Values values = saving_;
  values.insert(changed_.begin(), changed_.end());
  std::string body;
  for (const auto& [name, value] : values) {
    body += name + std::string(Parameter::max_name_bytes - name.size(), '\0');
    body += {static_cast<char>(value.type()), static_cast<char>(value.size())};
    body += bytes_of(value);
  }
  store_->save(with_store_header(parameter_store_kind, body),
               [this](const Result<>& result) { on_saved(result); });
}

void ParameterTable::on_saved(const Result<>& result) {
  if (!result && on_error) on_error(result.error());
  for (const auto& [name, value] : std::exchange(saving_, {})) {
    Entry& entry = entries_[places_.at(name)];
    if (result) entry.parameter.value = changed_[name] = value;
    on_written(entry, result.has_value());
  }
  is_saving_ = false;
  if (needs_saving_) save();
}

}  // namespace mavloom::service
