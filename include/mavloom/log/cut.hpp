#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

/// Makes a smaller log of the same format, without the damage, and hands it to `write` piece by
/// piece. It returns how many records `keep` chose, or the first error of `write`. It fails if the
/// log has changed meanwhile, as what was written may then be only a part.
///
/// `keep` is asked of every record in turn, and of a ULog's texts and dropouts, whose `type` is
/// null. Whatever it says, an onboard log keeps its definitions, parameters and firmware version.
/// If its end is left out, it gets a definition as a mark of that, and no further record.
[[nodiscard]] Result<std::uint64_t> cut(const Reader& reader,
                                        const std::function<bool(const Record&)>& keep,
                                        const std::function<Result<>(std::string_view)>& write);

/// Whether `cut` left out the end of this onboard log, which therefore did not stop by itself.
bool is_cut_short(const Reader& reader);

}  // namespace mavloom::log
