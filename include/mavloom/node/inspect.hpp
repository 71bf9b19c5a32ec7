#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/node/ground.hpp"
#include "mavloom/node/watch.hpp"

namespace mavloom::node {

struct TlogInspectionOptions {
  dialect::Dialect dialect = dialect::Dialect::builtin();
  /// Only so much of the log's time is read.
  std::optional<Duration> limit;
  /// Is told in words if the log lacks its end, or has no stamps.
  std::function<void(const std::string&)> on_warning{};
};

/// What a monitor would have shown at the end of the link that a tlog recorded. It reads the file
/// once, and needs no loop.
Result<monitor::Snapshot> inspect_tlog(const std::string& path,
                                       const TlogInspectionOptions& options = {});

/// What the doctor says of the link that a tlog recorded. It reads the file once, and needs no
/// loop.
Result<monitor::Diagnosis> diagnose_tlog(const std::string& path,
                                         const monitor::DoctorOptions& doctor = {},
                                         const TlogInspectionOptions& options = {});

/// Tells the doctor which rates were asked for, from a list such as "ATTITUDE=50,EXTRA3=2".
Result<> add_requested_rates(monitor::DoctorOptions& doctor, std::string_view list,
                             const dialect::Dialect& dialect = dialect::Dialect::builtin());

struct InspectorOptions {
  HubOptions hub;
  monitor::DoctorOptions doctor = WatchOptions().doctor;
  /// Sends nothing at all. A SiK radio may then not report.
  bool is_passive = false;
  /// Whose heartbeat is sent otherwise.
  GroundOptions identity;
  std::size_t max_rows = monitor::max_rows;  ///< Of each link's table.
};

/// Opens links only to watch them: it forwards nothing between them, and sends nothing but a
/// heartbeat. Its loop must outlive it.
///
///     Inspector inspector(loop);
///     if (auto opened = inspector.open({link}); !opened) return report(opened.error());
///     loop.run_for(std::chrono::seconds(15));
///     for (const monitor::Snapshot& each : inspector.snapshots()) show(each);
class Inspector {
 public:
  explicit Inspector(EventLoop& loop, InspectorOptions options = {});
  Inspector(const Inspector&) = delete;
  Inspector& operator=(const Inspector&) = delete;
  ~Inspector();

  /// Opens all of the links, or none.
  Result<> open(std::vector<LinkConfig> links);

  /// Empty if no heartbeat is sent, because it is passive or has only replays.
  std::optional<wire::Address> heartbeat_address() const;

  /// From this call on, it stops the loop when every link is a replay that has ended.
  void stop_when_finished();

  /// One for each link, in the order in which they were opened. Each has a diagnosis.
  std::vector<monitor::Snapshot> snapshots();

  Hub& hub();
  Watch& watch();

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

/// Fails, with the first one's cause, if every link is down and nothing ever came from it.
Result<> check_any_was_read(const std::vector<monitor::Snapshot>& links);

}  // namespace mavloom::node
