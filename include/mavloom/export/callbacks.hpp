#pragma once

#include <functional>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/log/damage.hpp"

// The layer `export` writes what a log holds in other formats. Its namespace is `exports`, because
// `export` is a keyword. Every callback is called on the caller's thread.

namespace mavloom::exports {

/// Takes the output block by block. The text is valid only during the call. An error ends the
/// export, which then returns it.
using TextSink = std::function<Result<>(std::string_view text)>;

/// Is asked every few thousand records, or more often. Once it returns true, the export fails with
/// `ErrorCode::cancelled`. It may be empty.
using ShouldStop = std::function<bool()>;

/// Is told of each damaged range of the log, in file order. It may be empty.
using DamageHandler = std::function<void(const log::Damage&)>;

}  // namespace mavloom::exports
