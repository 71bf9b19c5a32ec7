#pragma once

#include <string>
#include <vector>

#include "mavloom/autopilot/parameter_catalogue.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/service/metadata/cache.hpp"

// ArduPilot does not serve its parameters' descriptions, so the user's apm.pdef.xml is kept in a
// folder, unchanged, once for each firmware that it describes: as copter.pdef.xml and so on.
namespace mavloom::node {

/// `$XDG_DATA_HOME/mavloom/parameters`, or else `~/.local/share/mavloom/parameters`. It is empty
/// for a user with neither.
std::string user_pdef_folder();

/// Reads a file of parameter descriptions, keeps it, and returns what it describes. An apm.pdef.xml
/// replaces the one of its firmware in `pdef_folder`. PX4's parameters.json.xz goes into `cache`,
/// where a vehicle that names its checksum finds it. A file that cannot be read replaces nothing.
Result<std::vector<autopilot::ParameterCatalogue>> keep_parameter_documentation(
    const std::string& path, const std::string& pdef_folder, service::MetadataCache& cache);

/// The firmwares for which a file is kept.
std::vector<autopilot::Firmware> kept_pdef_firmwares(const std::string& pdef_folder);

/// Fails as `not_found`, and says how to give one, if none is kept for this firmware.
Result<autopilot::ParameterCatalogue> read_kept_pdef(const std::string& pdef_folder,
                                                     autopilot::Firmware firmware);

}  // namespace mavloom::node
