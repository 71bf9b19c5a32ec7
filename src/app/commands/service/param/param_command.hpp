#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/commands/service/session.hpp"
#include "mavloom/node/ground/parameter_jobs.hpp"
#include "mavloom/service/parameter/file.hpp"

namespace mavloom::app {

std::string shown_value(const service::ParameterValue& value);

/// Writes the member `parameters`, with the name and the value of each.
void write_parameter_values(base::JsonWriter& json, const std::vector<service::Parameter>& values);

/// A `param` command that can talk to a vehicle. It takes --extended, --no-ftp, --encoding and
/// --json.
class ParamCommand : public ServiceCommand {
 protected:
  virtual void declare_subject(Arguments& arguments) = 0;

  /// `options` shows progress and warnings.
  virtual Outcome run_with(Session& session, const node::ParameterJobOptions& options) = 0;

  void declare_force(Arguments& arguments, std::string help);

  /// Reads the parameters that a file has for the component that --target names.
  Outcome read_wanted(const std::string& path, service::ParameterFile& wanted) const;

  /// Call `clear` before printing.
  StepProgress& bar() { return bar_; }

 private:
  void declare_own(Arguments& arguments) final;
  Outcome run_in(Session& session) final;

  service::ParameterOptions protocol_;
  bool avoids_ftp_ = false;
  std::string encoding_;
  StepProgress bar_;
};

}  // namespace mavloom::app
