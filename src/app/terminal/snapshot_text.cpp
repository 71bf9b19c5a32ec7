#include "app/terminal/snapshot_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/base/text_layout.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

constexpr std::size_t widest_title = 36;

std::optional<double> scaled(std::optional<double> reading, double factor) {
  return reading ? std::optional(*reading * factor) : std::nullopt;
}

std::string raw_text(std::optional<std::uint8_t> reading) {
  return reading ? std::to_string(*reading) : "-";
}

std::string loss_line(const monitor::Snapshot& snapshot) {
  std::string line;
  for (const monitor::SourceLoss& loss : snapshot.loss) {
    const std::uint64_t sent = loss.received + loss.lost;
    line += fmt::format("{}{}: {} of {} ({:.1f}%)", line.empty() ? "" : ", ",
                        wire::to_text(loss.source), loss.lost, sent,
                        100.0 * static_cast<double>(loss.lost) / static_cast<double>(sent));
    if (loss.is_thinned) line += " by its heartbeats, as frames are left out on the way";
  }
  return "Lost   " + (line.empty() ? "-" : line);
}

}  // namespace

std::string row_title(const monitor::Row& row) {
  return row.instance ? fmt::format("{}[{}]", row.name, *row.instance) : row.name;
}

TableText::TableText(const monitor::Snapshot& snapshot, Rate rate) : rate_(rate) {
  for (const monitor::Row& row : snapshot.rows) {
    title_width_ = std::clamp(row_title(row).size(), title_width_, widest_title);
  }
}

std::string TableText::header() const {
  const std::string_view rates =
      rate_ == Rate::mean ? "MEAN HZ    AGE S" : "     HZ    B/S SHARE JIT MS  AGE S";
  return fmt::format("{:<7} {:<{}} {:>7} {}  FIELDS", "SOURCE", "MESSAGE", title_width_, "COUNT",
                     rates);
}

std::string TableText::line(const monitor::Row& row) const {
  std::string text = fmt::format("{:<7} {:<{}} {:>7} ", wire::to_text(row.source), row_title(row),
                                 title_width_, row.count);
  if (rate_ == Rate::mean) {
    text += fmt::format("{:>7} {:>8.1f} ", base::reading_text(row.mean_hz, 2), to_seconds(row.age));
  } else {
    const auto jitter_ms = row.jitter ? std::optional(to_seconds(*row.jitter) * 1e3) : std::nullopt;
    text += fmt::format("{:>7} {:>6} {:>4}{} {:>6} {:>6.1f} ", base::reading_text(row.hz, 1),
                        base::reading_text(row.bytes_per_s, 0),
                        base::reading_text(scaled(row.share, 100), 0), row.share ? '%' : ' ',
                        base::reading_text(jitter_ms, 1), to_seconds(row.age));
  }
  std::string_view separator = " ";
  for (const monitor::FieldText& shown : row.fields()) {
    text += fmt::format("{}{}={}", separator, shown.field->name, shown.text);
    separator = ", ";
  }
  return text;
}

std::vector<std::string> panel_lines(const monitor::Snapshot& snapshot) {
  std::vector<std::string> lines;
  if (snapshot.error) lines.push_back("Down   " + base::printable(*snapshot.error));
  if (snapshot.frames_without_row != 0) {
    lines.push_back(fmt::format("Cut    the table is full at {} rows: {} frames have none",
                                snapshot.row_limit, snapshot.frames_without_row));
  }
  lines.push_back(fmt::format("Link   in {} B/s, out {} B/s, parse errors {}/s ({} in all)",
                              base::reading_text(snapshot.rx_bytes_per_s, 0),
                              base::reading_text(snapshot.tx_bytes_per_s, 0),
                              base::reading_text(snapshot.parse_errors_per_s, 1),
                              snapshot.parse_errors));
  lines.push_back(loss_line(snapshot));
  if (const auto& radio = snapshot.radio) {
    lines.push_back(fmt::format("Radio  RSSI {} (remote {}), noise {} (remote {}), in raw units",
                                raw_text(radio->rssi), raw_text(radio->remote_rssi),
                                raw_text(radio->noise), raw_text(radio->remote_noise)));
    lines.push_back(fmt::format("       buffer {}% free, receive errors {}/s, {} packets corrected",
                                raw_text(radio->free_buffer),
                                base::reading_text(radio->rx_errors_per_s, 1), radio->corrected));
  } else {
    lines.emplace_back("Radio  no report in the last 3 s");
  }
  return lines;
}

std::string snapshot_text(const monitor::Snapshot& snapshot, TableText::Rate rate) {
  const TableText table(snapshot, rate);
  std::string text = base::printable(snapshot.link) + '\n' + table.header() + '\n';
  for (const monitor::Row& row : snapshot.rows) text += table.line(row) + '\n';
  for (const std::string& line : panel_lines(snapshot)) text += line + '\n';
  return text;
}

}  // namespace mavloom::app
