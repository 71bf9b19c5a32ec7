#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mavloom/node/described_parameter.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/node/parameter_documentation.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/file.hpp"

// These jobs work on a vehicle's parameters with what their documentation says of them. PX4 and
// other components serve that as metadata, which `Host::metadata_cache` keeps. ArduPilot's comes
// from the apm.pdef.xml that is kept for the firmware that the vehicle says it runs.
//
// Each blocks as `Ground::await` does, and `Ground::cancel` ends it. A name that the vehicle lacks
// fails as `not_found`, with a suggestion if one can be had quickly.
namespace mavloom::node {

/// The longest download that a job makes only for a range check or a suggestion.
inline constexpr Duration longest_optional_download = std::chrono::seconds(5);

enum class ParameterFetch : std::uint8_t { list, metadata };

struct ParameterJobOptions {
  /// With its `force`, a value outside its documented range is written too.
  service::ParameterOptions protocol;
  std::string pdef_folder = user_pdef_folder();

  // Each callback may be empty.

  std::function<void(ParameterFetch, service::Progress)> on_progress;
  /// Tells of a doubt, such as that a range could not be checked.
  std::function<void(const std::string&)> on_warning;
};

service::Outcome<autopilot::ParameterCatalogue> fetch_parameter_catalogue(
    Ground& ground, const service::RemoteComponent& vehicle,
    const ParameterJobOptions& options = {});

/// The parameters that match, sorted by name. One plain name costs one request, and anything else
/// the whole list. It fails if a pattern matches none.
service::Outcome<std::vector<service::Parameter>> read_parameters(
    Ground& ground, const service::RemoteComponent& vehicle, const ParameterPatterns& patterns,
    const ParameterJobOptions& options = {});

/// Those that match, each with its value, default and description. A plain name that is documented
/// is described even if this vehicle does not have it.
service::Outcome<std::vector<DescribedParameter>> describe_parameters(
    Ground& ground, const service::RemoteComponent& vehicle, const ParameterPatterns& patterns,
    const ParameterJobOptions& options = {});

struct ChangedParameters {
  /// Sorted by name, each with its value and its default.
  std::vector<DescribedParameter> changed;
  /// The vehicle gives no default for these, so they may have been changed or not.
  std::vector<std::string> without_default;
  /// ArduPilot gives the defaults of its board and frame. PX4 gives only the firmware's, so what
  /// its airframe sets counts as changed, and what the user has set back to the firmware's does
  /// not.
  bool has_airframe_defaults = false;
};

/// Those that match and differ from their defaults. It fails as `unsupported` if the vehicle gives
/// no defaults. The remark says what is in doubt.
service::Outcome<ChangedParameters> read_changed_parameters(
    Ground& ground, const service::RemoteComponent& vehicle, const ParameterPatterns& patterns = {},
    const ParameterJobOptions& options = {});

/// `service::compare_with_held` for the vehicle's present list.
service::Outcome<std::vector<service::ParameterDifference>> compare_parameters(
    Ground& ground, const service::RemoteComponent& vehicle,
    const std::vector<service::Parameter>& wanted, const ParameterJobOptions& options = {});

/// Sets a parameter to a number, or to a value or bits by their names. A value outside the
/// documented range fails as `refused`, unless it is the default or the present one.
///
/// A number does not wait for metadata that would take more than `longest_optional_download`. It is
/// then written unchecked, with a warning, and the result has no description.
service::Outcome<DescribedParameter> set_parameter(Ground& ground,
                                                   const service::RemoteComponent& vehicle,
                                                   const std::string& name,
                                                   const std::string& value,
                                                   const ParameterJobOptions& options = {});

}  // namespace mavloom::node
