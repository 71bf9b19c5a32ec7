#include "mavloom/node/ground/log_fetch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "node/ground/job.hpp"
#include "service/files/paths.hpp"

namespace mavloom::node {
namespace {

class LogFetch {
 public:
  LogFetch(Ground& ground, const service::RemoteComponent& vehicle, const LocalPath& destination,
           const LogFetchOptions& options)
      : job_(ground),
        client_(ground.host(), vehicle.peer),
        family_(autopilot::family_of(vehicle.heartbeat.autopilot)),
        destination_(destination),
        options_(options),
        is_into_folder_(destination.name.empty() || destination.storage->list(destination.name)) {}

  service::Outcome<std::vector<FetchedLog>> run() {
    if (wants_all() && !is_into_folder_)
      return {
          service::failed(service::FailureKind::bad_request, destination_.path + " is no folder")};
    for (int listings = 1;; ++listings) {
      is_list_stale_ = false;
      service::Completion verdict = fetch_chosen();
      if (!is_list_stale_ || listings == max_listings) return {verdict, std::move(tries_)};
      verdict.message += "; starting afresh";
      tell_setback(verdict);
    }
  }

 private:
  using Transfer = service::Outcome<service::Transferred>;

  static constexpr int max_listings = 3;

  bool wants_all() const { return options_.choice.kind == service::LogChoice::Kind::all; }
  std::string name_in_folder(const std::string& name) const {
    return service::join_path(destination_.name, name);
  }

  void tell_setback(const service::Completion& verdict) const {
    if (options_.on_setback) options_.on_setback(verdict);
  }

  service::Outcome<std::vector<autopilot::ListedLog>> list() const {
    return job_.await<std::vector<autopilot::ListedLog>>(
        [&](auto done) { return client_.list(std::move(done)); }, options_.on_listing);
  }

  service::Completion fetch_chosen() {
    const auto listed = list();
    if (!listed) return service::Completion(listed);
    const auto chosen = service::choose_logs(listed.value, options_.choice, family_);
    if (!chosen) {
      const bool is_absent = chosen.error().code == ErrorCode::not_found;
      return service::failed(
          is_absent ? service::FailureKind::not_found : service::FailureKind::unsupported,
          chosen.error().message);
    }
    service::Completion outcome = service::confirmed();
    bool has_grown = false;
    for (const autopilot::ListedLog& log : *chosen) {
      if (is_fetched(log)) continue;
      service::Completion verdict = fetch(log);
      has_grown |= tries_.back().transfer.value.bytes > log.size;
      if (verdict) continue;
      is_list_stale_ = verdict.cause == service::FailureKind::mismatch;
      if (!outcome) tell_setback(outcome);
      outcome = std::move(verdict);
      // A bad reply concerns only this log, so the others are still fetched.
      if (outcome.cause != service::FailureKind::bad_reply) return outcome;
    }
    return has_grown && wants_all() && outcome ? check_count(listed.value.size()) : outcome;
  }

  // A log that came larger than it was listed has grown, or is a new one that took its id.
  service::Completion check_count(std::size_t count) {
    const auto listed = list();
    if (!listed || listed.value.size() == count) return service::Completion(listed);
    is_list_stale_ = true;
    fetched_.clear();
    return service::failed(service::FailureKind::mismatch,
                           "the list of logs changed during the download");
  }

  // Without a date, an equal entry in a later list may be another log.
  bool is_fetched(const autopilot::ListedLog& log) const {
    return autopilot::is_dated(log) && std::ranges::find(fetched_, log) != fetched_.end();
  }

  service::Completion fetch(const autopilot::ListedLog& log) {
    const FetchedLog& tried =
        tries_.emplace_back(is_into_folder_ ? fetch_into_folder(log)
                                            : download(log, destination_.name, destination_.path));
    if (tried.transfer) fetched_.push_back(log);
    const Result<> told = options_.on_log ? options_.on_log(tried) : Result<>();
    return told ? service::Completion(tried.transfer)
                : service::failed(service::FailureKind::cancelled, told.error().message);
  }

  // Ids shift and are used again, so a copy is looked for under every name of our making, and a new
  // log takes a name that is free.
  FetchedLog fetch_into_folder(const autopilot::ListedLog& log) const {
    const std::string& folder = destination_.path;
    const std::string usual_name = service::log_file_name(log, family_);
    if (options_.overwrite)
      return download(log, name_in_folder(usual_name), service::join_path(folder, usual_name));
    const auto files = destination_.storage->list('/' + destination_.name);
    if (!files) return {log, folder, {service::storage_failure("list", folder, files.error())}};
    const auto copy = find_copy(log, *files, usual_name);
    if (!copy) return {log, folder, {service::Completion(copy)}};
    for (const service::FileEntry& file : *files) {
      if (copy.value != name_in_folder(file.name)) continue;
      return {log, service::join_path(folder, file.name),
              Transfer{service::confirmed(), {1, file.size, file.size}}};
    }
    std::string name = usual_name;
    for (int number = 2; std::ranges::count(*files, name, &service::FileEntry::name) > 0; ++number)
      name = service::with_infix(usual_name, fmt::format("-{}", number));
    return download(log, name_in_folder(name), service::join_path(folder, name));
  }

  service::Outcome<std::optional<std::string>> find_copy(
      const autopilot::ListedLog& log, const std::vector<service::FileEntry>& files,
      const std::string& usual_name) const {
    std::vector<std::string> names;
    for (const service::FileEntry& file : files) {
      if (!file.name.starts_with(service::log_file_prefix) || file.name.ends_with(".part"))
        continue;
      names.insert(file.name == usual_name ? names.begin() : names.end(),
                   name_in_folder(file.name));
    }
    return job_.await<std::optional<std::string>>([&](auto done) {
      return client_.find_copy(log, destination_.storage, names, std::move(done));
    });
  }

  FetchedLog download(const autopilot::ListedLog& log, const std::string& name,
                      const std::string& path) const {
    const auto rule =
        options_.overwrite ? service::IfDifferent::replace : service::IfDifferent::refuse;
    const auto begin = [&](auto done) {
      return client_.download(log, destination_.storage, name, std::move(done), rule);
    };
    std::uint64_t furthest = 0;
    const auto on_progress = [&](service::Progress progress) {
      furthest = std::max(furthest, progress.done);
      if (options_.on_download) options_.on_download(path, progress);
    };
    Transfer transfer = job_.await<service::Transferred>(begin, on_progress);
    // An ArduPilot that logs while disarmed may end a log early whenever it begins its next one. So
    // the download goes on for as long as each try gets further.
    for (std::uint64_t before = 0;
         transfer.cause == service::FailureKind::bad_reply && furthest > before;) {
      if (std::exchange(before, furthest) == 0)
        tell_setback(service::failed(transfer.cause, transfer.message + "; asking again"));
      transfer = job_.await<service::Transferred>(begin, on_progress);
    }
    return {log, path, transfer};
  }

  GroundJob job_;
  service::LogClient client_;
  autopilot::Family family_;
  const LocalPath& destination_;
  const LogFetchOptions& options_;
  bool is_into_folder_;
  bool is_list_stale_ = false;
  std::vector<autopilot::ListedLog> fetched_;
  std::vector<FetchedLog> tries_;
};

}  // namespace

Result<LocalPath> open_log_destination(const std::string& path, service::LogChoice choice) {
  if (path.empty() || is_local_folder(path)) return open_local_folder(path);
  if (choice.kind == service::LogChoice::Kind::all || path.ends_with('/'))
    return fail(ErrorCode::not_found, path + " is no folder");
  return open_local_path(path);
}

service::Outcome<std::vector<FetchedLog>> fetch_logs(Ground& ground,
                                                     const service::RemoteComponent& vehicle,
                                                     const LocalPath& destination,
                                                     const LogFetchOptions& options) {
  return LogFetch(ground, vehicle, destination, options).run();
}

}  // namespace mavloom::node
