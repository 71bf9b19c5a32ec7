#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace mavloom::reports {

/// Finds, among the names that it is shown, the one that a wrong name was most likely meant as.
class NearName {
 public:
  explicit NearName(std::string_view typed);

  /// Compares `name` with the typed one. If it is the nearest, `suggestion` is what is offered.
  void consider(std::string_view name, std::string_view suggestion);

  /// "; did you mean NAME?", or nothing if no name was near.
  std::string question() const;

 private:
  std::string typed_;
  std::string best_;
  std::size_t best_distance_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace mavloom::reports
