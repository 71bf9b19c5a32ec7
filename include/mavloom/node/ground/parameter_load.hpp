#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mavloom/node/ground.hpp"
#include "mavloom/node/parameter_documentation.hpp"
#include "mavloom/service/parameter/changes.hpp"
#include "mavloom/service/parameter/client.hpp"

namespace mavloom::node {

enum class ParameterLoadStep : std::uint8_t { reading, writing, fetching_metadata };

struct ParameterLoadOptions {
  /// With its `force`, what the autopilot keeps for itself is written too, and so is a
  /// value outside its documented range.
  service::ParameterOptions protocol;
  /// Compares, and writes nothing.
  bool dry_run = false;

  // Each callback may be empty.

  /// Progress is in parameters, or for the metadata in bytes.
  std::function<void(ParameterLoadStep, service::Progress)> on_progress;
  /// Tells of a doubt about the list that was read, such as that large integers were rounded.
  std::function<void(const std::string&)> on_warning;
  std::function<void(const service::SkippedParameter&)> on_left_out;
  /// Gets the changes of each pass before they are written. An error ends the load as cancelled.
  std::function<Result<>(const std::vector<service::ParameterChange>&)> on_changes;

  /// Where ArduPilot's ranges are kept.
  std::string pdef_folder = user_pdef_folder();
};

struct ParameterLoadReport {
  /// Each was confirmed by the vehicle or, in a dry run, would be written.
  std::vector<service::ParameterChange> changed;
  std::size_t already_set = 0;
  /// The autopilot keeps these for itself.
  std::vector<service::SkippedParameter> left_out;
  /// One for each value that did not take, or that may not have.
  std::vector<service::Completion> problems;
  /// Those of `changed` that are documented to take effect only after a reboot.
  std::vector<std::string> needing_reboot;
};

/// Gives a vehicle the `wanted` values, such as those of a file. It reads the vehicle's list, and
/// writes only what differs. Switching a feature on can bring new parameters, so names that were
/// unknown are tried again after each pass that changed something.
///
/// A change to a value outside its documented range is a problem and is not made, unless the value
/// is the default, or one that the autopilot measures, such as a calibration.
///
/// It is confirmed if there is no problem. The report is always there, and once the list has been
/// read, the message counts it: "3 changed, 120 already set". It blocks as `Ground::await` does,
/// and `Ground::cancel` ends it.
service::Outcome<ParameterLoadReport> load_parameters(Ground& ground,
                                                      const service::RemoteComponent& vehicle,
                                                      std::vector<service::Parameter> wanted,
                                                      const ParameterLoadOptions& options = {});

/// `load_parameters` with a file's values. A skipped row that was meant as a setting is a problem,
/// and any other is among those left out.
service::Outcome<ParameterLoadReport> load_parameter_file(Ground& ground,
                                                          const service::RemoteComponent& vehicle,
                                                          const service::ParameterFile& file,
                                                          const ParameterLoadOptions& options = {});

}  // namespace mavloom::node
