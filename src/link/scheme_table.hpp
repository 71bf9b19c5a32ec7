#pragma once

#include <string>
#include <string_view>

#include "link/open_request.hpp"
#include "mavloom/link/scheme_traits.hpp"

namespace mavloom::link {

class PollingLoop;
class VirtualLoop;

/// All that is particular to one scheme. The functions are references, so a row that leaves one out
/// does not compile.
struct SchemeRow {
  SchemeTraits traits;

  /// These read and write what follows the colon.
  Result<TransportConfig> (&parse_address)(Scheme scheme, std::string_view text);
  std::string (&print_address)(const TransportConfig& config);

  Opened (&open_on_system)(PollingLoop& loop, const OpenRequest& request);
  Opened (&open_virtual)(VirtualLoop& loop, const OpenRequest& request);
};

/// Throws `std::out_of_range` for a number that is no `Scheme`.
const SchemeRow& row_of(Scheme scheme);

}  // namespace mavloom::link
