#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/node/ground/parameter_jobs.hpp"
#include "node/ground/job.hpp"

namespace mavloom::node {

std::vector<std::string> parameter_names_of(const std::vector<service::Parameter>& parameters);

/// The steps that the jobs on parameters share. It fetches the catalogue, and ArduPilot's defaults,
/// at most once, and only when one is needed.
class ParameterSession {
 public:
  enum class Defaults : std::uint8_t { no, yes };

  ParameterSession(Ground& ground, const service::RemoteComponent& vehicle,
                   ParameterJobOptions options);

  const GroundJob& job() const { return job_; }
  const service::ParameterClient& client() const { return client_; }
  autopilot::Family family() const { return family_; }
  std::string spelt(const std::string& name) const;
  void warn(const std::string& text) const;

  /// Whether the list has the defaults, and a kept file the descriptions. Otherwise the metadata
  /// has both.
  bool uses_pdef() const;

  const service::Outcome<autopilot::ParameterCatalogue>& catalogue(
      std::optional<Duration> download_limit = {});

  /// The description for a write, or null. It asks only a vehicle that is likely to have one, and
  /// warns once if that fails.
  const autopilot::ParameterDescription* description_for_write(
      const std::string& name, std::optional<Duration> download_limit = {});

  service::Outcome<service::ParameterList> list(Defaults defaults = Defaults::no,
                                                std::optional<Duration> limit = {}) const;

  /// Reads one parameter. A failure has been through `with_suggestion`.
  service::Outcome<service::Parameter> get(const std::string& name);

  /// Adds the names that may have been meant to a verdict of `not_found`.
  service::Completion with_suggestion(service::Completion verdict, const std::string& name);

  /// Why the value needs `force`, or nothing.
  std::optional<std::string> range_objection(const autopilot::ParameterDescription& about,
                                             const service::ParameterValue& value);

 private:
  service::Outcome<autopilot::ParameterCatalogue> read_pdef() const;
  service::Outcome<autopilot::ParameterCatalogue> fetch_metadata(
      std::optional<Duration> download_limit) const;
  std::function<void(service::Progress)> progress_of(ParameterFetch fetch) const;

  GroundJob job_;
  service::RemoteComponent vehicle_;
  ParameterJobOptions options_;
  autopilot::Family family_;
  service::ParameterClient client_;
  std::optional<service::Outcome<autopilot::ParameterCatalogue>> catalogue_;
  std::optional<service::ParameterList> with_defaults_;
  bool has_warned_of_ranges_ = false;
};

}  // namespace mavloom::node
