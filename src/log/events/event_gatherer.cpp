#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "log/bytes.hpp"
#include "log/contents/named_fields.hpp"
#include "log/events/carried_metadata.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"
#include "mavloom/autopilot/event_interpreter.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/log/events.hpp"
#include "mavloom/log/gatherers.hpp"
#include "mavloom/log/place.hpp"

namespace mavloom::log {
namespace {

// A flight has a few hundred events. The limit bounds the memory that their words can take.
constexpr std::size_t max_logged_events = 100'000;

msg::Event event_in_ulog(const Record& record) {
  // PX4's logger goes by the internal log level, which is in the upper four bits.
  msg::Event event{
      .id = static_cast<std::uint32_t>(integer_named(record, "id")),
      .event_time_boot_ms = static_cast<std::uint32_t>(record.time_us.value_or(0) / 1000),
      .sequence = static_cast<std::uint16_t>(integer_named(record, "event_sequence")),
      .log_levels = static_cast<std::uint8_t>(
          static_cast<std::uint8_t>(integer_named(record, "log_levels")) >> 4U)};
  for (std::size_t index = 0; index < event.arguments.size(); ++index) {
    event.arguments[index] =
        static_cast<std::uint8_t>(integer_named(record, fmt::format("arguments[{}]", index), 0));
  }
  return event;
}

class EventGatherer final : public Gatherer<std::vector<LoggedEvent>> {
 public:
  EventGatherer(const Reader& reader, autopilot::MetadataLookup find_metadata)
      : format_(reader.format()), carried_(std::move(find_metadata)) {}

  void see(const Entry& entry) override {
    if (format_ == Format::ulog) see_in_ulog(entry);
    if (is_telemetry(format_) && entry.kind == Entry::Kind::record) see_in_tlog(entry.record);
  }

  std::vector<LoggedEvent> finish() override {
    if (events_.empty()) return {};
    const auto embedded =
        autopilot::EventCatalogue::read(embedded_).value_or(autopilot::EventCatalogue());
    std::vector<LoggedEvent> logged;
    std::map<std::optional<wire::Address>, Sender> senders;
    for (const auto& [place, event] : events_) {
      Sender& sender = senders[place.source];
      const autopilot::InterpretedEvent taken =
          sender.take(event, place.source ? carried_.catalogue_at(*place.source, place.range.offset)
                                          : embedded);
      const auto severity = autopilot::severity_of(event);
      if (!severity) continue;
      const bool has_words = taken.words.has_value();
      logged.push_back({place, event.id, static_cast<int>(*severity), taken.text, has_words,
                        taken.is_news && (has_words || is_telemetry(format_))});
    }
    return logged;
  }

 private:
  class Sender {
   public:
    autopilot::InterpretedEvent take(const msg::Event& event,
                                     const autopilot::EventCatalogue& catalogue) {
      if (std::exchange(catalogue_, &catalogue) != &catalogue)
        interpreter_ = autopilot::EventInterpreter(catalogue);
      if (event.sequence != next_sequence_) interpreter_.note_gap();
      next_sequence_ = static_cast<std::uint16_t>(event.sequence + 1);
      return interpreter_.take(event);
    }

   private:
    const autopilot::EventCatalogue* catalogue_ = nullptr;
    autopilot::EventInterpreter interpreter_;
    std::uint16_t next_sequence_ = 0;
  };

  void see_in_ulog(const Entry& entry) {
    if (entry.kind == Entry::Kind::record) {
      if (entry.record.type->name == "event") add(entry.record, event_in_ulog(entry.record));
    } else if (entry.kind == Entry::Kind::header && entry.label == "information") {
      const auto pair = ulog::parse_key_value(ulog::letter_of(entry), entry.record.payload);
      if (!pair || pair->key.name != "metadata_events") return;
      if (pair->flags == 0) embedded_.clear();
      if (embedded_.size() <= autopilot::max_metadata_bytes) embedded_ += as_text(pair->value);
    }
  }

  void see_in_tlog(const Record& record) {
    const std::string_view name = record.type->name;
    if (name == "EVENT") {
      const auto frame = record.frame();
      if (const auto event = frame ? frame->as<msg::Event>() : std::nullopt) add(record, *event);
    } else if (name == "FILE_TRANSFER_PROTOCOL" || name.starts_with("COMPONENT_")) {
      carried_.see(record);
    }
  }

  // Repeats are dropped, since a vehicle sends an event again whenever a station asks for it.
  void add(const Record& record, const msg::Event& event) {
    if (events_.size() < max_logged_events &&
        seen_.emplace(record.source, event.event_time_boot_ms, event.sequence, event.id).second) {
      events_.emplace_back(place_of(record), event);
    }
  }

  Format format_;
  CarriedMetadata carried_;
  std::string embedded_;
  std::vector<std::pair<RecordPlace, msg::Event>> events_;
  std::set<std::tuple<std::optional<wire::Address>, std::uint32_t, std::uint16_t, std::uint32_t>>
      seen_;
};

bool is_near_in_time(const RecordPlace& first, const RecordPlace& second) {
  constexpr auto interval_us = autopilot::event_repeat_window / std::chrono::microseconds(1);
  if (first.source != second.source || !first.time_us || !second.time_us) return false;
  return std::abs(static_cast<double>(*first.time_us) - static_cast<double>(*second.time_us)) <=
         interval_us;
}

}  // namespace

std::unique_ptr<Gatherer<std::vector<LoggedEvent>>> event_gatherer(
    const Reader& reader, autopilot::MetadataLookup find_metadata) {
  return std::make_unique<EventGatherer>(reader, std::move(find_metadata));
}

void compare_with_texts(std::vector<LoggedEvent>& events, const std::vector<Text>& texts) {
  constexpr std::ptrdiff_t texts_each_side = 16;
  for (LoggedEvent& event : events) {
    const auto next =
        std::ranges::lower_bound(texts, event.place.range.offset, {},
                                 [](const Text& text) { return text.place.range.offset; });
    const auto end = next + std::min(texts_each_side, texts.end() - next);
    for (auto text = next - std::min(texts_each_side, next - texts.begin()); text != end; ++text) {
      if (!event.is_news || !is_near_in_time(text->place, event.place)) continue;
      const bool says_it = event.has_words ? autopilot::contains_wording(text->text, event.text)
                                           : autopilot::is_also_sent_as_event(text->text) ||
                                                 autopilot::is_also_sent_as_check(text->text);
      if (says_it) event.is_news = false;
    }
  }
}

std::vector<TextOrEvent> read_texts_and_events(const Reader& reader,
                                               const autopilot::MetadataLookup& find_metadata) {
  const auto gathered_texts = text_gatherer(reader);
  EventGatherer gathered_events(reader, find_metadata);
  Cursor cursor = reader.records();
  while (const Entry* entry = cursor.next_entry()) {
    gathered_texts->see(*entry);
    gathered_events.see(*entry);
  }
  std::vector<Text> texts = gathered_texts->finish();
  std::vector<LoggedEvent> events = gathered_events.finish();
  compare_with_texts(events, texts);

  std::vector<TextOrEvent> all;
  all.reserve(texts.size() + events.size());
  for (Text& text : texts) all.push_back({std::move(text)});
  for (LoggedEvent& event : events) {
    if (event.is_news) {
      all.push_back(
          {{.place = event.place, .severity = event.severity, .text = std::move(event.text)},
           event.id});
    }
  }
  std::ranges::stable_sort(all, {}, [](const Text& text) { return text.place.range.offset; });
  return all;
}

}  // namespace mavloom::log
