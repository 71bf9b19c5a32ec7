#include "monitor/row_table.hpp"

#include <algorithm>
#include <utility>

#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/messages/setup_signing.hpp"
#include "monitor/message_names.hpp"

namespace mavloom::monitor {
namespace {

constexpr wire::MessageId signing_setup_id = msg::SetupSigning::message_spec.id;

std::vector<std::uint8_t> without_key(msg::SetupSigning setup) {
  setup.secret_key = {};
  std::vector<std::uint8_t> payload(msg::SetupSigning::message_spec.full_length);
  setup.encode(payload.data());
  return payload;
}

std::optional<std::string> instance_text(const dialect::Message& message, wire::Bytes payload) {
  const auto field = std::ranges::find_if(message.fields, &dialect::Field::is_instance);
  if (field == message.fields.end()) return std::nullopt;
  if (field->is_text() || field->is_array()) return field->display(payload);
  return std::to_string(field->integer(payload));
}

// Returns whether it cut. The text is valid UTF-8, and stays so.
bool cut_to_limit(std::string& text) {
  if (base::first_characters(text, max_field_characters).size() == text.size()) return false;
  text.resize(base::first_characters(text, max_field_characters - 1).size());
  text += "…";
  return true;
}

}  // namespace

std::vector<FieldText> Row::fields() const {
  std::vector<FieldText> texts;
  if (message == nullptr) return texts;
  texts.reserve(message->fields.size());
  for (const dialect::Field& field : message->fields) {
    FieldText& shown = texts.emplace_back(FieldText{.field = &field});
    shown.is_secret = id == signing_setup_id && field.name == "secret_key";
    shown.text = shown.is_secret ? "(hidden)" : field.display(payload);
    shown.is_cut = cut_to_limit(shown.text);
  }
  return texts;
}

RowTable::Entry* RowTable::entry_for(wire::Frame frame, Instant now) {
  const Key key{frame.source(), frame.id(), frame.instance()};
  if (const auto found = entries_.find(key); found != entries_.end()) return &found->second;
  return make_room(frame.spec() != nullptr, now) ? &entries_[key] : nullptr;
}

// A frame with an unknown id may be noise, so it can evict only another unknown row.
bool RowTable::make_room(bool is_checked, Instant now) {
  if (entries_.size() < limit_ && (is_checked || unknown_rows_ < max_unknown_rows)) return true;
  const auto heard = [&](const auto& each) {
    return is_checked || !each.second.is_checked ? each.second.arrivals.latest() : never;
  };
  const auto silent = (is_checked ? silent_ : silent_unknown_).find(entries_, now, heard);
  if (silent == entries_.end()) return false;
  if (!silent->second.is_checked) --unknown_rows_;
  frames_without_row_ += silent->second.arrivals.count();
  entries_.erase(silent);
  return true;
}

void RowTable::observe(wire::Frame frame, Instant now) {
  Entry* entry = entry_for(frame, now);
  if (entry == nullptr) {
    ++frames_without_row_;
    return;
  }
  entry->arrivals.add(frame.size(), now);
  if (const bool is_checked = frame.spec() != nullptr;
      std::exchange(entry->is_checked, is_checked) != is_checked) {
    unknown_rows_ = is_checked ? unknown_rows_ - 1 : unknown_rows_ + 1;
  }
  if (frame.id() == signing_setup_id) {
    entry->payload = without_key(frame.as<msg::SetupSigning>().value_or(msg::SetupSigning{}));
  } else {
    entry->payload.assign(frame.payload().begin(), frame.payload().end());
  }
}

void RowTable::restart() {
  for (auto& [key, entry] : entries_) entry.arrivals.restart();
}

std::vector<Row> RowTable::rows(const dialect::Dialect& dialect, bool is_live, Instant now) const {
  std::vector<Row> rows;
  rows.reserve(entries_.size());
  double all_bytes_per_s = 0;
  for (const auto& [key, entry] : entries_) {
    const dialect::Message* message = entry.is_checked ? dialect.message(key.id) : nullptr;
    ArrivalRate::Reading reading = entry.arrivals.read(now);
    if (!is_live) reading = {.is_stale = reading.is_stale};
    all_bytes_per_s += reading.bytes_per_s.value_or(0);
    rows.push_back({
        .source = key.source,
        .id = key.id,
        .message = message,
        .name = message_name(message, key.id),
        .instance = message != nullptr ? instance_text(*message, entry.payload) : std::nullopt,
        .count = entry.arrivals.count(),
        .hz = reading.hz,
        .mean_hz = entry.arrivals.mean_hz(),
        .bytes_per_s = reading.bytes_per_s,
        .jitter = reading.jitter,
        .age = now - entry.arrivals.latest(),
        .is_stale = reading.is_stale,
        .payload = entry.payload,
    });
  }
  for (Row& row : rows) {
    if (row.bytes_per_s) row.share = all_bytes_per_s > 0 ? *row.bytes_per_s / all_bytes_per_s : 0;
  }
  return rows;
}

}  // namespace mavloom::monitor
