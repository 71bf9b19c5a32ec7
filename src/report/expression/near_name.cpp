#include "report/expression/near_name.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "mavloom/base/text.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t max_compared_length = 100;
constexpr std::size_t characters_for_each_slip = 3;
constexpr std::size_t max_slips = 3;

// A slip adds, drops or changes a character, or swaps two neighbours.
std::size_t slips_between(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= one.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= other.size(); ++j) {
      const std::size_t change = one[i - 1] == other[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

NearName::NearName(std::string_view typed) : typed_(base::to_lower(typed)) {}

void NearName::consider(std::string_view name, std::string_view suggestion) {
  if (std::max(typed_.size(), name.size()) > max_compared_length) return;
  const std::string lower = base::to_lower(name);
  const std::size_t allowed = std::min(typed_.size() / characters_for_each_slip, max_slips);
  const std::size_t length_difference =
      std::max(typed_.size(), lower.size()) - std::min(typed_.size(), lower.size());
  std::size_t distance = length_difference > allowed ? allowed + 1 : slips_between(typed_, lower);
  if (distance > allowed) {
    // A name that only goes on from the typed one is offered if nothing is nearer.
    if (allowed == 0 || !lower.starts_with(typed_)) return;
    distance = max_slips + length_difference;
  }
  if (distance >= best_distance_) return;
  best_distance_ = distance;
  best_ = suggestion;
}

std::string NearName::question() const {
  return best_.empty() ? "" : "; did you mean " + best_ + '?';
}

}  // namespace mavloom::reports
