#pragma once

#include <functional>

#include "export/stop_check.hpp"
#include "mavloom/export/batching.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/log/selection.hpp"
#include "mavloom/log/wanted_entries.hpp"

namespace mavloom::exports {

/// `log::read_wanted_entries` for the records that `selector` needs to see. It also fails if it is
/// stopped.
inline Result<> read_for_selector(const log::Reader& reader, log::Selector& selector,
                                  const ShouldStop& should_stop, const Batching& batching,
                                  const std::function<bool(const log::Entry&)>& take) {
  bool is_stopped = false;
  Result<> read = log::read_wanted_entries(
      reader,
      {.is_wanted = [&](const log::RecordType& type) { return selector.needs(type); },
       .should_stop = [&] { return is_stopped = is_stop_wanted(should_stop); },
       .use_threads = batching.threads != 1},
      take);
  return is_stopped ? stopped_while_writing() : read;
}

}  // namespace mavloom::exports
