#include <fmt/core.h>

#include <map>

#include "log/bytes.hpp"
#include "log/contents/named_fields.hpp"
#include "log/contents/quick_pass.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/place.hpp"

namespace mavloom::log {
namespace {

class TextJoiner {
 public:
  // A lost chunk is shown as "[...]", so that the pieces around it do not read as one.
  void add(Text chunk, std::int64_t id, std::int64_t sequence) {
    Open& open = open_[chunk.place.source];
    if (sequence > 0 && open.id == id && sequence >= open.next_sequence) {
      texts_[open.index].text += (sequence == open.next_sequence ? "" : lost) + chunk.text;
      open.next_sequence = sequence + 1;
      return;
    }
    if (sequence > 0 && chunk.text.empty()) return;
    if (sequence > 0) chunk.text.insert(0, lost);
    if (id > 0 || !chunk.place.source)
      open = {id, std::max<std::int64_t>(sequence, 0) + 1, texts_.size()};
    texts_.push_back(std::move(chunk));
  }

  // Id 0 is meant for a text of one chunk, but PX4 gives it to its first text of any length.
  void add_unnumbered(Text chunk, std::int64_t sequence) {
    constexpr std::int64_t chunk_bytes = 50;
    if (sequence > 0 && !texts_.empty() && texts_.back().place.source == chunk.place.source &&
        std::ssize(texts_.back().text) == sequence * chunk_bytes) {
      texts_.back().text += chunk.text;
    } else {
      texts_.push_back(std::move(chunk));
    }
  }

  std::vector<Text> take() { return std::move(texts_); }

 private:
  static constexpr const char* lost = "[...]";

  struct Open {
    std::optional<std::int64_t> id;
    std::int64_t next_sequence = 0;
    std::size_t index = 0;
  };

  std::map<std::optional<wire::Address>, Open> open_;
  std::vector<Text> texts_;
};

Text logged_text(const Record& message, bool is_tagged) {
  const wire::Bytes body = message.payload;
  const std::size_t time_offset = is_tagged ? 3 : 1;
  Text text{place_of(message), body[0] & 7U};
  text.place.time_us = load<std::int64_t>(&body[time_offset]);
  if (is_tagged) text.tag = load<std::uint16_t>(&body[1]);
  text.text = until_nul(as_text(body.subspan(time_offset + sizeof(std::int64_t))));
  return text;
}

std::string information_text(const ulog::KeyValue& pair) {
  const std::size_t size = size_of(pair.type);
  if (pair.key.type == "char" || (pair.key.array_size && size == 1)) {
    return std::string(as_text(pair.value));
  }
  std::string text;
  for (std::size_t at = 0; at + size <= pair.value.size(); at += size) {
    if (at > 0) text += ' ';
    std::visit([&](auto number) { text += fmt::format("{}", number); },
               decode_number(pair.type, &pair.value[at], 1).content());
  }
  return text;
}

class TextGatherer final : public Gatherer<std::vector<Text>> {
 public:
  explicit TextGatherer(const Reader& reader) : is_ulog_(reader.format() == Format::ulog) {}

  void see(const Entry& entry) override {
    const Record& record = entry.record;
    if (entry.kind == Entry::Kind::header && is_ulog_) {
      const char letter = ulog::letter_of(entry);
      if (letter == 'L' || letter == 'C') joiner_.add(logged_text(record, letter == 'C'), 0, 0);
    }
    if (entry.kind != Entry::Kind::record) return;
    const std::string_view name = record.type->name;
    if (name == "STATUSTEXT") {
      const std::int64_t id = integer_named(record, "id");
      const std::int64_t sequence = integer_named(record, "chunk_seq");
      Text chunk{.place = place_of(record),
                 .severity = integer_named(record, "severity"),
                 .text = std::string(text_named(record, "text"))};
      if (id > 0) return joiner_.add(std::move(chunk), id, sequence);
      joiner_.add_unnumbered(std::move(chunk), sequence);
    } else if (name == "MSG") {
      joiner_.add({.place = place_of(record), .text = std::string(text_named(record, "Message"))},
                  integer_named(record, "ID"),
                  std::min<std::int64_t>(integer_named(record, "Seq"), 255));
    }
  }

  std::vector<Text> finish() override { return joiner_.take(); }

 private:
  bool is_ulog_;
  TextJoiner joiner_;
};

}  // namespace

std::vector<Text> read_texts(const Reader& reader) { return gather_from<TextGatherer>(reader); }

std::unique_ptr<Gatherer<std::vector<Text>>> text_gatherer(const Reader& reader) {
  return std::make_unique<TextGatherer>(reader);
}

std::vector<Information> read_information(const Reader& reader) {
  std::vector<Information> all;
  std::map<std::string, std::size_t, std::less<>> latest;
  Cursor cursor = reader.records();
  while (const Entry* entry = cursor.next_entry()) {
    if (entry->kind != Entry::Kind::header) continue;
    const Record& message = entry->record;
    if (entry->label == "title") {
      all.push_back(
          {place_of(message), "title", std::string(base::trim(as_text(message.payload)))});
    }
    if (entry->label != "information") continue;
    const auto pair = ulog::parse_key_value(ulog::letter_of(*entry), message.payload);
    if (pair->flags == 0 || !latest.contains(pair->key.name)) {
      latest[std::string(pair->key.name)] = all.size();
      all.push_back({place_of(message), std::string(pair->key.name)});
    }
    all[latest[std::string(pair->key.name)]].value += information_text(*pair);
  }
  return all;
}

}  // namespace mavloom::log
