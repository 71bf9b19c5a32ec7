#include "mavloom/export/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/export/values.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::exports {
namespace {

using log::Summary;

constexpr std::size_t max_summary_rows = 10;

std::optional<double> in_seconds(std::optional<std::int64_t> microseconds) {
  return microseconds ? std::optional(static_cast<double>(*microseconds) / 1e6) : std::nullopt;
}

std::optional<std::int64_t> if_timed(std::int64_t time_us) {
  return time_us == log::no_time ? std::nullopt : std::optional(time_us);
}

bool lacks_packed_end(const log::Reader& reader) {
  return reader.packing() != nullptr && reader.packing()->is_cut_short;
}

void write_summary_lists(base::JsonWriter& json, const Summary& summary) {
  json.key("sources").begin_object();
  for (const auto& sender : summary.senders)
    json.member(wire::to_text(sender.source), sender.count);
  json.end_object().key("types").begin_object();
  for (const Summary::Type& type : summary.types) {
    const auto hz = type.rate_hz ? std::optional<float>(*type.rate_hz) : std::nullopt;
    json.key(type.name).begin_object().member("count", type.count).member("hz", hz).end_object();
  }
  json.end_object().key("epochs").begin_array();
  for (const Summary::Epoch& epoch : summary.epochs) {
    write_source_json(json.begin_object(), "source", epoch.source);
    json.member("epoch", epoch.number).member("cause", log::name_of(epoch.cause));
    json.member("offset", epoch.offset).member("first_time_us", if_timed(epoch.first_us));
    json.member("last_time_us", if_timed(epoch.last_us))
        .member("utc_minus_boot_us", epoch.utc_minus_boot_us);
    json.end_object();
  }
  json.end_array().key("gaps").begin_array();
  for (const Summary::Gap& gap : summary.gaps) {
    write_source_json(json.begin_object(), "source", gap.source);
    json.member("offset", gap.offset).member("time_us", gap.start_us);
    json.member("duration_s", in_seconds(gap.duration_us))
        .member("dropout", gap.is_dropout)
        .end_object();
  }
  json.end_array().key("damage").begin_array();
  for (const log::Damage& damage : summary.damage) {
    json.begin_object().member("offset", damage.offset).member("length", damage.length);
    json.member("reason", log::reason(damage)).end_object();
  }
  json.end_array().member("damage_count", summary.damage_count);
  json.member("passed_limits", summary.passed_limits);
}

template <class Item, class Describe>
void append_section(std::string& out, const SummaryOptions& options, std::string_view title,
                    const std::vector<Item>& items, std::uint64_t count, Describe describe) {
  if (items.empty()) return;
  out += fmt::format("\n{} ({})\n", title, count);
  for (std::size_t i = 0; i < std::min(items.size(), max_summary_rows); ++i) {
    out += fmt::format("  offset {:<10} {}\n", items[i].offset, describe(items[i]));
  }
  if (count > max_summary_rows)
    out += fmt::format("  and {} more{}\n", count - max_summary_rows, options.more_hint);
}

void append_overview(std::string& out, const log::Reader& reader, const Summary& summary) {
  const auto row = [&](std::string_view label, std::string_view text) {
    out += fmt::format("{:<10}{}\n", label, text.empty() ? "unknown" : base::printable(text));
  };
  row("Format", fmt::format("{}, {} bytes", log::name_of(reader.format()), reader.size()));
  if (reader.packing() != nullptr) row("", describe(*reader.packing()));
  if (reader.format() == log::Format::mavlink_raw)
    row("", "without stamps; a rate is by the time since boot in its message");
  row("Vehicle",
      (summary.vehicle.empty() && summary.vehicle_source ? "unknown" : summary.vehicle) +
          (summary.vehicle_source ? " at " + wire::to_text(*summary.vehicle_source) : ""));
  row("Firmware", summary.firmware);
  const bool is_tlog = reader.format() == log::Format::tlog;
  if (summary.first_us)
    row("Start", log_time_text(summary.first_us) +
                     (is_tlog ? " by the recorder's clock" : " on the log's clock"));
  if (summary.start_utc_us) {
    row(summary.first_us ? "" : "Start",
        utc_text(*summary.start_utc_us) +
            (summary.utc_source == log::UtcSource::gps ? " by GPS" : " by the vehicle's clock"));
  }
  row("Duration",
      summary.duration_us ? fmt::format("{:.1f} s", *in_seconds(summary.duration_us)) : "");
  row("Records", std::to_string(summary.records));
  if (summary.damaged_bytes > 0) {
    row("Damage", fmt::format("{} bytes: the log is incomplete", summary.damaged_bytes));
  } else {
    row("Damage",
        lacks_packed_end(reader) ? "its end is missing: the log is incomplete" : "none found");
  }
  for (const std::string& limit : summary.passed_limits) row("Limit", "more than " + limit);
  for (const Summary::Sender& sender : summary.senders) {
    row(&sender == summary.senders.data() ? "Sources" : "",
        fmt::format("{:<8}{:>9} records", wire::to_text(sender.source), sender.count));
  }
}

}  // namespace

std::string summary_json(const log::Reader& reader, const Summary& summary,
                         const SummaryOptions& options) {
  const auto if_known = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  std::string out;
  base::JsonWriter json(out);
  json.begin_object();
  if (options.name) json.member("file", *options.name);
  json.member("format", log::name_of(reader.format()));
  json.member("records", summary.records);
  json.member("complete", summary.damaged_bytes == 0 && !lacks_packed_end(reader));
  log::write_packing_json(json, reader.packing());
  json.member("vehicle", if_known(summary.vehicle)).member("firmware", if_known(summary.firmware));
  write_source_json(json, "vehicle_source", summary.vehicle_source);
  json.member("first_time_us", summary.first_us).member("last_time_us", summary.last_us);
  json.member("duration_s", in_seconds(summary.duration_us))
      .member("start_utc_us", summary.start_utc_us);
  json.key("utc_source");
  if (summary.start_utc_us) {
    json.value(summary.utc_source == log::UtcSource::gps ? "gps" : "clock");
  } else {
    json.null();
  }
  json.key("bytes").begin_object().member("file", reader.size());
  json.member("records", summary.record_bytes).member("headers", summary.header_bytes);
  json.member("damage", summary.damaged_bytes).end_object();
  write_summary_lists(json, summary);
  json.end_object();
  return out;
}

std::string summary_text(const log::Reader& reader, const Summary& summary,
                         const SummaryOptions& options) {
  std::string out;
  if (options.name) out += fmt::format("File      {}\n", base::printable(*options.name));
  append_overview(out, reader, summary);
  std::size_t width = 4;
  for (const Summary::Type& type : summary.types) width = std::max(width, type.name.size());
  out += fmt::format("\n{:<{}} {:>10} {:>9}\n", "Type", width, "Count", "Hz");
  for (const Summary::Type& type : summary.types) {
    out += fmt::format(
        "{:<{}} {:>10} {:>9}\n", type.name, width, type.count,
        type.rate_hz ? fmt::format("{:.{}f}", *type.rate_hz, *type.rate_hz < 1 ? 2 : 1) : "-");
  }

  const auto of = [](const auto& item) {
    return item.source ? " of " + wire::to_text(*item.source) : "";
  };
  std::vector<Summary::Epoch> later = summary.epochs;
  std::erase_if(later,
                [](const Summary::Epoch& epoch) { return epoch.cause == log::EpochCause::start; });
  append_section(out, options, "New epochs", later, later.size(), [&](const Summary::Epoch& epoch) {
    return fmt::format("{}{}, to {}", log::name_of(epoch.cause), of(epoch),
                       log_time_text(epoch.first_us));
  });
  append_section(out, options, "Gaps", summary.gaps, summary.gaps.size(),
                 [&](const Summary::Gap& gap) {
                   return fmt::format("{:.3f} s {}{}, from {}", *in_seconds(gap.duration_us),
                                      gap.is_dropout ? "dropped by the logger" : "without records",
                                      of(gap), log_time_text(gap.start_us));
                 });
  append_section(out, options, "Damage", summary.damage, summary.damage_count,
                 [](const log::Damage& damage) {
                   return fmt::format("{} bytes: {}", damage.length, log::reason(damage));
                 });
  return out;
}

}  // namespace mavloom::exports
