#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/identity_options.hpp"
#include "mavloom/node/inspect.hpp"

namespace mavloom::app {

/// What `inspect` and `doctor` take alike.
struct ListenOptions {
  void declare(Arguments& arguments);

  /// Whether `sources` is a log. A log cannot be given along with anything else.
  Result<bool> is_log() const;
  Result<std::vector<node::LinkConfig>> links(const dialect::Dialect& definitions) const;
  std::optional<Duration> duration() const;

  /// What `--baud` and `--rate` tell the doctor, whose advice then names these flags.
  Result<monitor::DoctorOptions> doctor_options(const dialect::Dialect& definitions) const;

  using NoticeHandler = std::function<void(const node::Notice&)>;
  node::InspectorOptions inspector_options(const dialect::Dialect& definitions,
                                           NoticeHandler on_notice) const;

  /// Opens the links, and says which heartbeat is sent on them.
  Result<> open(node::Inspector& inspector, std::vector<node::LinkConfig> configs,
                const NoticeHandler& on_notice) const;

  std::vector<std::string> sources;
  std::uint32_t baud = 0;
  std::vector<std::string> rates;
  bool passive = false;
  bool json = false;
  std::optional<double> seconds;
  node::GroundOptions identity;
  DialectOption dialect;
};

/// Whether an argument that may be a link or a log is a log.
bool names_a_log(const std::string& argument);

}  // namespace mavloom::app
