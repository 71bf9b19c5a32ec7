#include "mavloom/service/parameter/names.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "mavloom/base/text.hpp"
#include "mavloom/service/parameter/value.hpp"

namespace mavloom::service {
namespace {

// A slip is a letter that is added, left out, replaced, or swapped with its neighbour.
std::size_t count_typing_slips(std::string_view typed, std::string_view meant) {
  std::vector<std::size_t> row(meant.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  for (std::size_t i = 1; i <= typed.size(); ++i) {
    const std::vector<std::size_t> before_last = std::exchange(last, row);
    row[0] = i;
    for (std::size_t j = 1; j <= meant.size(); ++j) {
      const std::size_t replaced = last[j - 1] + (typed[i - 1] == meant[j - 1] ? 0 : 1);
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && typed[i - 1] == meant[j - 2] && typed[i - 2] == meant[j - 1])
        row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> similar_parameter_names(std::string_view mistyped,
                                                 std::span<const std::string> names) {
  constexpr std::size_t most_names = 3;
  constexpr std::size_t letters_per_slip = 4;
  constexpr std::size_t shortest_part = 4;
  constexpr std::size_t longest_compared = 2 * Parameter::max_name_bytes;
  const std::string typed = base::to_upper(mistyped.substr(0, longest_compared));
  const std::size_t most_slips = std::max<std::size_t>(typed.size() / letters_per_slip, 1);
  std::vector<std::pair<std::size_t, std::string>> found;
  for (const std::string& name : names) {
    if (name == mistyped || name.size() > longest_compared) continue;
    const std::string meant = base::to_upper(name);
    const std::size_t slips = count_typing_slips(typed, meant);
    const bool is_part = std::min(typed.size(), meant.size()) >= shortest_part &&
                         (meant.find(typed) != std::string::npos || typed.starts_with(meant));
    // A name that was spelt out, as RTL_ALTITUDE for RTL_ALT, is no farther off than a mistyped
    // one.
    if (slips <= most_slips || is_part)
      found.emplace_back(typed.starts_with(meant) ? std::min(slips, most_slips) : slips, name);
  }
  // Of equals the shortest comes first, since BATT_MONITOR is meant more often than BATT2_MONITOR.
  std::ranges::sort(found, {}, [](const auto& each) {
    return std::tuple(each.first, each.second.size(), std::string_view(each.second));
  });
  std::vector<std::string> similar;
  for (auto& [slips, name] : found) {
    if (similar.size() < most_names && slips <= found[0].first + 1)
      similar.push_back(std::move(name));
  }
  return similar;
}

std::string parameter_suggestion(std::string_view mistyped, std::span<const std::string> names) {
  std::string text;
  for (const std::string& name : similar_parameter_names(mistyped, names))
    text += (text.empty() ? "; did you mean " : " or ") + name;
  return text.empty() ? text : text + '?';
}

}  // namespace mavloom::service
