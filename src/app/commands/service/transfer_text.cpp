#include "app/commands/service/transfer_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/commands/service/session.hpp"
#include "mavloom/export/values.hpp"

namespace mavloom::app {

std::string whole_seconds_text(std::int64_t unix_seconds) {
  const std::string exact =
      exports::utc_text(std::min<std::int64_t>(unix_seconds, UINT32_MAX) * 1'000'000);
  return exact.substr(0, exact.rfind('.')) + "Z";
}

std::string transfer_line(std::string_view path, const service::Transferred& done) {
  std::string line = fmt::format("{}: {} bytes", base::printable(path), done.bytes);
  if (done.files != 1) line += fmt::format(" in {} files", done.files);
  if (done.kept_bytes > 0) line += fmt::format(", of which {} were there already", done.kept_bytes);
  return line + '\n';
}

Outcome transfer_outcome(service::Outcome<service::Transferred> copied, std::string_view path) {
  if (copied.value.refused_files > 0) copied.message += overwrite_advice;
  if (!copied && copied.value.files == 0) return outcome_of(copied);
  const Outcome printed = print_result(transfer_line(path, copied.value));
  return printed.status == ExitStatus::done ? outcome_of(copied) : printed;
}

service::IfDifferent if_different(const OutputOption& option) {
  return option.overwrites() ? service::IfDifferent::replace : service::IfDifferent::refuse;
}

}  // namespace mavloom::app
