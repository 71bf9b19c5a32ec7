#pragma once

#include <string>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "mavloom/service/mission/plan.hpp"

namespace mavloom::app {

/// The file that a `mission` command reads, with the options that say what a drawing means.
class PlanFileArgument {
 public:
  void declare(Arguments& arguments, const std::string& name) {
    arguments.text(name, "FILE", path_, "A mission, fence or rally file").required();
    arguments.text("--shape", "NAME", drawing_.shape,
                   "Which of a KML file's shapes: a name, a number or 'all'");
    arguments.flag("--exclusion", drawing_.is_exclusion,
                   "Stay out of a KML or .poly polygon, not inside it");
    arguments.number("--height", "M", drawing_.height, -1e4, 1e5,
                     "Fly a KML path this high above home");
  }

  const std::string& path() const { return path_; }

  /// Shows the file's notes as warnings.
  Result<service::Plan> read() const {
    Result<service::Plan> plan = service::read_plan_file(path_, drawing_);
    if (!plan) return plan;
    for (const std::string& note : plan->notes) warn(note);
    return plan;
  }

 private:
  std::string path_;
  service::DrawingOptions drawing_;
};

}  // namespace mavloom::app
