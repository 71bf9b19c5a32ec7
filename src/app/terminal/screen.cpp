#include "app/terminal/screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "app/terminal/snapshot_text.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/base/text_layout.hpp"
#include "mavloom/monitor/diagnosis_text.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

using monitor::Row;

struct RowOrder {
  std::string_view name;
  bool (*before)(const Row&, const Row&);
};

constexpr std::array<RowOrder, 6> row_orders{{
    {"source",
     [](const Row& a, const Row& b) {
       return std::tie(a.source, a.name) < std::tie(b.source, b.name);
     }},
    {"name", [](const Row& a, const Row& b) { return a.name < b.name; }},
    {"count", [](const Row& a, const Row& b) { return a.count > b.count; }},
    {"rate", [](const Row& a, const Row& b) { return a.hz > b.hz; }},
    {"bytes", [](const Row& a, const Row& b) { return a.bytes_per_s > b.bytes_per_s; }},
    {"age", [](const Row& a, const Row& b) { return a.age < b.age; }},
}};

constexpr int control_c = 3;
constexpr std::size_t longest_filter = 64;
constexpr std::size_t furthest = 1'000'000;

std::size_t moved(std::size_t from, int key, std::size_t page) {
  switch (key) {
    case Screen::up:
    case 'k':
      return from - std::min<std::size_t>(from, 1);
    case Screen::down:
    case 'j':
      return from + 1;
    case Screen::page_up:
      return from - std::min(from, page);
    case Screen::page_down:
      return from + page;
    case Screen::home:
      return 0;
    case Screen::end:
      return furthest;
    default:
      return from;
  }
}

}  // namespace

void Screen::show(ViewContent content) {
  if (is_paused_) return;
  content_ = std::move(content);
  if (link_ >= content_.links.size()) link_ = 0;
}

Screen::Rows Screen::visible_rows() const {
  const std::string wanted = base::to_upper(filter_);
  Rows rows;
  for (const Row& row : snapshot().rows) {
    const std::string text = base::to_upper(wire::to_text(row.source) + ' ' + row_title(row));
    if (text.find(wanted) != std::string::npos) rows.push_back(&row);
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const Row* a, const Row* b) { return row_orders[order_].before(*a, *b); });
  if (is_reversed_) std::ranges::reverse(rows);
  return rows;
}

std::size_t Screen::selected_index(const Rows& rows) const {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (selected_ == RowName(rows[i]->source, rows[i]->id, rows[i]->instance)) return i;
  }
  return 0;
}

Screen::Request Screen::press(int key) {
  if (key == control_c || (key == 'q' && !is_typing_)) return Request::quit;
  if (content_.links.empty()) return Request::nothing;
  if (is_typing_) {
    edit_filter(key);
    return Request::nothing;
  }
  switch (key) {
    case ' ':
    case 'p':
      is_paused_ = !is_paused_;
      return is_paused_ ? Request::nothing : Request::resume;
    case 's':
      order_ = (order_ + 1) % row_orders.size();
      break;
    case 'r':
      is_reversed_ = !is_reversed_;
      break;
    case 'd':
      turn_to(page_ == Page::doctor ? Page::table : Page::doctor);
      break;
    case '/':
      is_typing_ = true;
      turn_to(Page::table);
      break;
    case '\t':
      link_ = (link_ + 1) % content_.links.size();
      selected_.reset();
      turn_to(page_ == Page::doctor ? Page::doctor : Page::table);
      break;
    case enter:
      move(key);
      turn_to(page_ == Page::table ? Page::fields : Page::table);
      break;
    case escape:
      if (page_ == Page::table) filter_.clear();
      turn_to(Page::table);
      break;
    default:
      move(key);
  }
  return Request::nothing;
}

void Screen::edit_filter(int key) {
  is_typing_ = key != enter && key != escape;
  if (key == escape) filter_.clear();
  if (key == backspace && !filter_.empty()) filter_.pop_back();
  if (key >= ' ' && key <= '~' && filter_.size() < longest_filter) {
    filter_ += static_cast<char>(key);
  }
}

void Screen::move(int key) {
  if (page_ != Page::table) {
    scroll_ = moved(scroll_, key, page_height_);
    return;
  }
  const Rows rows = visible_rows();
  if (rows.empty()) return;
  const Row& row = *rows[std::min(moved(selected_index(rows), key, page_height_), rows.size() - 1)];
  selected_.emplace(row.source, row.id, row.instance);
}

void Screen::turn_to(Page page) {
  page_ = page;
  scroll_ = 0;
}

std::string Screen::title() const {
  std::string text = is_paused_ ? " PAUSED | " : " ";
  if (content_.links.size() > 1)
    text += fmt::format("link {} of {}: ", link_ + 1, content_.links.size());
  text += fmt::format("{} | by {}{}", base::printable(snapshot().link), row_orders[order_].name,
                      is_reversed_ ? ", reversed" : "");
  if (!filter_.empty()) text += " | filter " + filter_;
  return text;
}

std::string Screen::help() const {
  if (is_typing_) return fmt::format(" Filter: {}_   Enter keeps it, Esc clears it", filter_);
  const std::string_view keys = page_ == Page::table
                                    ? "Enter fields  / filter  s sort  r reverse  d doctor"
                                    : "Esc back  Up/Down scroll";
  return fmt::format(" q quit  p {}  {}{}", is_paused_ ? "resume" : "pause", keys,
                     content_.links.size() > 1 ? "  Tab link" : "");
}

std::vector<Screen::Line> Screen::panel() const {
  std::vector<Line> lines;
  for (std::string& text : panel_lines(snapshot())) lines.push_back({std::move(text)});
  if (snapshot().error) lines.front().style = Style::alert;
  if (const auto& diagnosis = snapshot().diagnosis) {
    const bool is_ill = diagnosis->verdict == monitor::LinkHealth::saturated ||
                        diagnosis->verdict == monitor::LinkHealth::faulty;
    lines.push_back(
        {"Doctor " + monitor::verdict_text(*diagnosis), is_ill ? Style::alert : Style::plain});
  }
  if (!content_.notice.empty()) lines.push_back({"Note   " + base::printable(content_.notice)});
  return lines;
}

std::vector<Screen::Line> Screen::table_page(std::size_t height) {
  const TableText table(snapshot());
  const Rows rows = visible_rows();
  std::vector<Line> lines{{table.header(), Style::heading}};
  if (rows.empty()) {
    lines.push_back({snapshot().rows.empty() ? "No message has arrived yet." : "No row matches."});
    return lines;
  }
  const std::size_t selected = selected_index(rows);
  const std::size_t room = std::max<std::size_t>(height, 2) - 1;
  scroll_ = std::min(scroll_, rows.size() - std::min(rows.size(), room));
  scroll_ = std::clamp(scroll_, selected - std::min(selected, room - 1), selected);
  for (std::size_t i = scroll_; i < std::min(rows.size(), scroll_ + room); ++i) {
    const Style unselected = rows[i]->is_stale ? Style::stale : Style::plain;
    lines.push_back({table.line(*rows[i]), i == selected ? Style::selected : unselected});
  }
  return lines;
}

std::vector<Screen::Line> Screen::fields_page(std::size_t width) const {
  const Rows rows = visible_rows();
  if (rows.empty()) return {{"No row is selected.", Style::heading}};
  const Row& row = *rows[selected_index(rows)];
  std::vector<Line> lines{{fmt::format("{} from {}: {} frames, {} Hz, {:.1f} s old", row_title(row),
                                       wire::to_text(row.source), row.count,
                                       base::reading_text(row.hz, 1), to_seconds(row.age)),
                           Style::heading}};
  if (row.message == nullptr) lines.push_back({"Its definition is unknown: give --dialect."});

  const std::vector<monitor::FieldText> fields = row.fields();
  std::size_t name_width = 0;
  for (const auto& shown : fields) name_width = std::max(name_width, shown.field->name.size());
  for (const auto& shown : fields) {
    const std::string label = fmt::format("{:<{}}  ", shown.field->name, name_width);
    for (std::string& text :
         base::wrap(label, shown.text + (shown.is_cut ? " (cut)" : ""), width)) {
      lines.push_back({std::move(text)});
    }
  }
  return lines;
}

std::vector<Screen::Line> Screen::doctor_page(std::size_t width) const {
  std::vector<Line> lines;
  for (std::string& text :
       monitor::diagnosis_lines(snapshot().diagnosis.value_or(monitor::Diagnosis{}), width)) {
    lines.push_back({std::move(text)});
  }
  lines.front().style = Style::heading;
  return lines;
}

// The first line is a heading, and stays.
std::vector<Screen::Line> Screen::scrolled(std::vector<Line> lines, std::size_t height) {
  scroll_ = std::min(scroll_, lines.size() - std::min(lines.size(), height));
  lines.erase(lines.begin() + 1, lines.begin() + 1 + static_cast<std::ptrdiff_t>(scroll_));
  return lines;
}

std::vector<Screen::Line> Screen::draw(std::size_t width, std::size_t height) {
  if (content_.links.empty()) return std::vector<Line>(height);
  std::vector<Line> below = panel();
  below.insert(below.begin(), {std::string(width, '-'), Style::stale});
  // On a small screen the table matters most.
  constexpr std::size_t smallest_page = 4;
  if (height < below.size() + smallest_page + 2) below.clear();
  below.push_back({help(), Style::bar});
  page_height_ = std::max(height, below.size() + 2) - below.size() - 1;

  std::vector<Line> lines =
      page_ == Page::table
          ? table_page(page_height_)
          : scrolled(page_ == Page::fields ? fields_page(width) : doctor_page(width), page_height_);
  lines.resize(page_height_);
  lines.insert(lines.begin(), {title(), Style::bar});
  lines.insert(lines.end(), below.begin(), below.end());
  lines.resize(height);
  return lines;
}

}  // namespace mavloom::app
