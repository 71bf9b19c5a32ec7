#include "mavloom/node/ground/parameter_load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/service/parameter/names.hpp"
#include "node/parameters/parameter_session.hpp"

namespace mavloom::node {
namespace {

class ParameterLoad {
 public:
  ParameterLoad(Ground& ground, const service::RemoteComponent& vehicle,
                const ParameterLoadOptions& options)
      : options_(options),
        session_(ground, vehicle,
                 {options.protocol, options.pdef_folder,
                  [this](ParameterFetch fetch, service::Progress progress) {
                    show(fetch == ParameterFetch::list ? ParameterLoadStep::reading
                                                       : ParameterLoadStep::fetching_metadata,
                         progress);
                  },
                  options.on_warning}) {}

  service::Outcome<ParameterLoadReport> run(std::vector<service::Parameter> remaining,
                                            std::span<const service::SkippedRow> skipped = {}) {
    const std::size_t total = remaining.size();
    service::Completion why_left =
        service::failed(service::FailureKind::not_found, "the vehicle has no such parameter");
    for (bool has_changed = true, is_first = true; has_changed && !remaining.empty();
         is_first = false) {
      const auto held = read_list();
      if (!held && is_first) return {service::Completion(held)};
      if (!held) {
        why_left = service::failed(
            held.cause, "not tried, as the list could not be read again: " + held.message);
        break;
      }
      if (is_first && !options_.protocol.force) leave_out_kept(remaining, held.value.parameters);
      const std::vector<service::ParameterChange> changes =
          take_changes(remaining, held.value.parameters);
      if (const Result<> agreed = options_.on_changes ? options_.on_changes(changes) : Result<>();
          !agreed) {
        return {service::failed(service::FailureKind::cancelled, agreed.error().message), report_};
      }
      if (options_.dry_run) report_.changed = changes;
      has_changed = !options_.dry_run && write(changes);
    }
    for (const service::Parameter& each : remaining) {
      report_.problems.push_back(service::failed(
          why_left.cause,
          each.name + ": " + why_left.message + service::parameter_suggestion(each.name, names_)));
    }
    for (const service::ParameterChange& change : report_.changed) {
      const auto* about = description_of(change);
      if (about != nullptr && about->needs_reboot) report_.needing_reboot.push_back(change.name);
    }
    report_.already_set =
        total - report_.changed.size() - report_.left_out.size() - report_.problems.size();
    for (const service::SkippedRow& row : skipped) count_skipped(row);
    return {conclusion(), report_};
  }

 private:
  void show(ParameterLoadStep step, service::Progress progress) const {
    if (options_.on_progress) options_.on_progress(step, progress);
  }

  service::Outcome<service::ParameterList> read_list() {
    auto held = session_.list();
    // The remark matters here, because a rounded value can pass for the one that is wanted.
    if (held) session_.warn(held.message);
    names_ = parameter_names_of(held.value.parameters);
    return held;
  }

  // A forced load wants the metadata only to tell of reboots, which is worth no long wait.
  const autopilot::ParameterDescription* description_of(const service::ParameterChange& change) {
    return session_.description_for_write(
        change.name,
        options_.protocol.force ? std::optional(longest_optional_download) : std::nullopt);
  }

  void leave_out_kept(std::vector<service::Parameter>& wanted,
                      const std::vector<service::Parameter>& held) {
    report_.left_out = service::remove_kept_parameters(session_.family(), wanted, held);
    if (options_.on_left_out) std::ranges::for_each(report_.left_out, options_.on_left_out);
  }

  void count_skipped(const service::SkippedRow& row) {
    if (row.is_setting) {
      report_.problems.push_back(service::failed(service::FailureKind::bad_request, row.message));
      return;
    }
    report_.left_out.push_back({row.name, "is a checksum of the list, not a setting"});
    if (options_.on_left_out) options_.on_left_out(report_.left_out.back());
  }

  // Afterwards `wanted` holds only the names that the vehicle lacks.
  std::vector<service::ParameterChange> take_changes(std::vector<service::Parameter>& wanted,
                                                     const std::vector<service::Parameter>& held) {
    service::ParameterChanges found = service::find_changes(session_.family(), wanted, held);
    wanted = std::move(found.unknown);
    for (const auto& [name, reason] : found.unfit)
      report_.problems.push_back(
          service::failed(service::FailureKind::bad_request, fmt::format("{}: {}", name, reason)));
    std::vector<service::ParameterChange> changes;
    for (service::ParameterChange& change : found.changes) {
      const auto* about = description_of(change);
      const auto objection = about == nullptr || about->is_measured
                                 ? std::nullopt
                                 : session_.range_objection(*about, change.to);
      if (objection) {
        report_.problems.push_back(
            service::failed(service::FailureKind::refused, change.name + ": " + *objection));
      } else {
        changes.push_back(std::move(change));
      }
    }
    return changes;
  }

  // Returns whether another pass is worth making.
  bool write(const std::vector<service::ParameterChange>& changes) {
    std::vector<service::Parameter> values;
    values.reserve(changes.size());
    for (const service::ParameterChange& change : changes)
      values.push_back({change.name, change.to});
    auto all = session_.job().await<std::vector<service::Outcome<service::Parameter>>>(
        [&](auto done) { return session_.client().write(values, std::move(done)); },
        [this](service::Progress progress) { show(ParameterLoadStep::writing, progress); });
    // A write that was not waited for has no single outcomes, so each takes that of the whole.
    all.value.resize(changes.size(), {static_cast<const service::Completion&>(all)});
    const std::size_t before = report_.changed.size();
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const service::Completion& verdict = all.value[i];
      if (verdict) report_.changed.push_back(changes[i]);
      if (!verdict) report_.problems.push_back(verdict);
    }
    return report_.changed.size() > before && !session_.job().is_cancelled();
  }

  service::Completion conclusion() const {
    std::string summary =
        fmt::format("{} {}, {} already set", report_.changed.size(),
                    options_.dry_run ? "to change" : "changed", report_.already_set);
    if (!report_.left_out.empty()) summary += fmt::format(", {} left out", report_.left_out.size());
    const std::vector<service::Completion>& problems = report_.problems;
    if (problems.empty()) return service::confirmed(summary);
    const auto failure =
        std::ranges::find(problems, service::Status::failed, &service::Completion::status);
    const service::Completion& worst = failure != problems.end() ? *failure : problems.front();
    return {worst.status, worst.cause,
            fmt::format("{}, {} {} not take", summary, problems.size(),
                        options_.dry_run ? "would" : "did")};
  }

  const ParameterLoadOptions& options_;
  ParameterSession session_;
  std::vector<std::string> names_;
  ParameterLoadReport report_;
};

}  // namespace

service::Outcome<ParameterLoadReport> load_parameters(Ground& ground,
                                                      const service::RemoteComponent& vehicle,
                                                      std::vector<service::Parameter> wanted,
                                                      const ParameterLoadOptions& options) {
  return ParameterLoad(ground, vehicle, options).run(std::move(wanted));
}

service::Outcome<ParameterLoadReport> load_parameter_file(Ground& ground,
                                                          const service::RemoteComponent& vehicle,
                                                          const service::ParameterFile& file,
                                                          const ParameterLoadOptions& options) {
  return ParameterLoad(ground, vehicle, options).run(file.parameters, file.skipped);
}

}  // namespace mavloom::node
