#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "app/terminal/view.hpp"
#include "mavloom/os/text_screen.hpp"

namespace mavloom::app {

/// What the full-screen view shows, and what its keys do. It knows nothing of the terminal.
class Screen {
 public:
  using enum os::TextScreen::Key;
  enum class Request { nothing, resume, quit };
  enum class Style { plain, bar, heading, selected, stale, alert };

  struct Line {
    std::string text;
    Style style = Style::plain;
  };

  /// Ignored during a pause.
  void show(ViewContent content);
  Request press(int key);

  /// Exactly `height` lines, which may be wider than `width`.
  std::vector<Line> draw(std::size_t width, std::size_t height);

 private:
  enum class Page { table, fields, doctor };
  using RowName = std::tuple<wire::Address, wire::MessageId, std::optional<std::string>>;
  using Rows = std::vector<const monitor::Row*>;

  const monitor::Snapshot& snapshot() const { return content_.links[link_]; }
  Rows visible_rows() const;
  std::size_t selected_index(const Rows& rows) const;

  void edit_filter(int key);
  void move(int key);
  void turn_to(Page page);

  std::string title() const;
  std::string help() const;
  std::vector<Line> panel() const;
  std::vector<Line> table_page(std::size_t height);
  std::vector<Line> fields_page(std::size_t width) const;
  std::vector<Line> doctor_page(std::size_t width) const;
  std::vector<Line> scrolled(std::vector<Line> lines, std::size_t height);

  ViewContent content_;
  std::size_t link_ = 0;
  Page page_ = Page::table;
  std::size_t order_ = 0;
  bool is_reversed_ = false;
  bool is_paused_ = false;
  bool is_typing_ = false;
  std::string filter_;
  std::optional<RowName> selected_;  // It stays on its row when the order changes.
  std::size_t scroll_ = 0;
  std::size_t page_height_ = 1;
};

}  // namespace mavloom::app
