#pragma once

#include "mavloom/log/gatherers.hpp"

namespace mavloom::log {

/// A cursor that does not read ahead. The library's own passes are so fast that it would only cost
/// them time.
Cursor quick_pass(const Reader& reader);

/// Makes a pass for one gatherer alone. Its type is known here, so that `see` can be inlined.
template <class Kind>
auto gather_from(const Reader& reader) {
  Kind gatherer(reader);
  Cursor cursor = quick_pass(reader);
  while (const Entry* entry = cursor.next_entry()) gatherer.see(*entry);
  return gatherer.finish();
}

}  // namespace mavloom::log
