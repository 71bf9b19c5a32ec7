#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "mavloom/log/contents.hpp"

namespace mavloom::log {

struct ParameterSelection {
  enum class Values : std::uint8_t {
    last,     ///< Each parameter's last value, by name.
    initial,  ///< Each parameter's first value, by name.
    changes,  ///< Every change, in file order.
  };

  Values values = Values::last;
  /// Whose, in a tlog. Component 0 stands for any. Of the senders that fit, or of all if this is
  /// empty, the one that reported the most is taken.
  std::optional<wire::Address> source{};
};

/// The parameters of one sender.
struct SelectedParameters {
  std::vector<LoggedParameter> parameters;
  std::optional<wire::Address> source;       ///< The sender that was taken, in a tlog.
  std::vector<wire::Address> other_sources;  ///< They fit too, but reported no more.

  /// How many different parameters of this sender the log holds, changed or not.
  std::size_t logged_count = 0;
  /// How many the sender said that it has. Only a tlog tells.
  std::optional<std::int64_t> announced_count;

  /// A tlog holds only what a ground station fetched, and a part must not pass for a backup.
  bool is_partial() const {
    return announced_count && static_cast<std::int64_t>(logged_count) < *announced_count;
  }
};

/// `Reader::check` then tells whether the log could be read to its end.
SelectedParameters select_parameters(const Reader& reader,
                                     const ParameterSelection& selection = {});

}  // namespace mavloom::log
