#include "app/commands/service/mission_backup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "app/cli/console.hpp"
#include "mavloom/os/output_file.hpp"

namespace mavloom::app {
namespace {

std::string free_backup_path(std::string_view list) {
  std::string path = fmt::format("old-{}.waypoints", list);
  for (int number = 2; os::has_content(path); ++number)
    path = fmt::format("old-{}-{}.waypoints", list, number);
  return path;
}

}  // namespace

void MissionBackup::keep(service::MissionType type, const service::Plan& old) {
  if (!old.list(type).empty()) old_[type] = old;
}

void MissionBackup::save_what_is_lost(const service::UploadReport& report) const {
  for (const auto& [type, plan] : old_) {
    // An upload that was not waited for has no report.
    const auto list = std::ranges::find(report.lists, type, &service::ListReport::type);
    if (list != report.lists.end() && list->holding == service::Holding::old_list) continue;
    const std::string_view name = service::list_name(type);
    const std::string text = service::to_waypoints_text(plan, type);
    const std::string path = free_backup_path(name);
    if (const Result<> saved = os::write_file(path, text); !saved) {
      say(fmt::format("{}; the old {} items follow on standard output", saved.error().message,
                      name));
      if (!print(text)) write_to_standard_error(text);
    } else {
      say(fmt::format(
          "the old {0} items are saved in {1}; 'mavloom mission upload {1}' puts them back", name,
          path));
    }
  }
}

}  // namespace mavloom::app
