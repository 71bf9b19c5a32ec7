#pragma once

#include "mavloom/export/tables.hpp"

namespace mavloom::exports {

/// `write_tables` without its `Reader::check`, which reads the whole file again. A caller that
/// makes several passes checks once, after the last.
Result<> write_tables_unchecked(const TablePlan& plan, const TableSink& sink,
                                const ShouldStop& should_stop, const DamageHandler& on_damage);

}  // namespace mavloom::exports
