#include "mavloom/node/ground/mission_backup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/os/output_file.hpp"
#include "service/files/paths.hpp"

namespace mavloom::node {
namespace {

std::string free_backup_path(const std::string& folder, std::string_view list) {
  std::string path = service::join_path(folder, fmt::format("old-{}.waypoints", list));
  for (int number = 2; os::has_content(path); ++number)
    path = service::join_path(folder, fmt::format("old-{}-{}.waypoints", list, number));
  return path;
}

}  // namespace

void MissionBackup::keep(service::MissionType type, const service::Plan& old) {
  if (!old.list(type).empty()) old_[type] = old;
}

std::vector<SavedList> MissionBackup::save_lost_lists(const service::UploadReport& report,
                                                      const std::string& folder) const {
  std::vector<SavedList> saved;
  for (const auto& [type, plan] : old_) {
    // An upload that was not waited for has no report, and then every list may be lost.
    const auto list = std::ranges::find(report.lists, type, &service::ListReport::type);
    if (list != report.lists.end() && list->holding == service::Holding::old_list) continue;
    std::string text = service::to_waypoints_text(plan, type);
    std::string path = free_backup_path(folder, service::list_name(type));
    Result<std::string> written = os::write_file(path, text).map([&] { return path; });
    saved.push_back({type, std::move(text), std::move(written)});
  }
  return saved;
}

}  // namespace mavloom::node
