#include "mavloom/base/text_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/encoding.hpp"

namespace mavloom::base {

std::string reading_text(std::optional<double> reading, int decimals) {
  return reading ? fmt::format("{:.{}f}", *reading, decimals) : "-";
}

std::vector<std::string> wrap(std::string_view label, std::string_view text, std::size_t width) {
  constexpr std::size_t narrowest = 10;
  const std::size_t room = std::max(width, label.size() + narrowest) - label.size();
  std::vector<std::string> lines;
  do {
    std::string_view part = first_characters(text, room);
    if (part.size() < text.size() && text[part.size()] != ' ') {
      const std::size_t space = part.rfind(' ');
      if (space != std::string_view::npos && space != 0) part = part.substr(0, space);
    }
    lines.push_back(fmt::format("{:<{}}{}", lines.empty() ? label : "", label.size(), part));
    text.remove_prefix(part.size());
    if (text.starts_with(' ')) text.remove_prefix(1);
  } while (!text.empty());
  return lines;
}

}  // namespace mavloom::base
