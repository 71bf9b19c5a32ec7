#include "signing/timestamp_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <filesystem>
#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/os/lock.hpp"
#include "mavloom/os/output_file.hpp"

namespace mavloom::signing {
namespace {

constexpr std::string_view state_heading = "mavloom signing state ";
constexpr std::string_view state_version = "1";
constexpr std::string_view timestamp_label = "timestamp ";
constexpr std::size_t max_state_size = 4096;

// The lock is on a file of its own, as the state file is replaced at each write.
os::MachineLock lock_beside(const std::string& path) {
  return os::MachineLock::wait_for_file(path + ".lock");
}

Result<wire::Timestamp> parse_state(std::string_view text) {
  const auto lines = base::split(base::trim(text), '\n');
  if (lines.empty() || !lines[0].starts_with(state_heading)) {
    return fail(ErrorCode::invalid_data, "is not a signing state file");
  }
  if (base::trim(lines[0].substr(state_heading.size())) != state_version) {
    return fail(ErrorCode::unsupported, "was written by another version of mavloom");
  }
  if (lines.size() == 2 && lines[1].starts_with(timestamp_label)) {
    const auto value = base::parse_integer(base::trim(lines[1].substr(timestamp_label.size())));
    if (value && static_cast<wire::Timestamp>(*value) <= wire::max_timestamp) return *value;
  }
  return fail(ErrorCode::invalid_data, "holds no valid timestamp");
}

}  // namespace

Result<wire::Timestamp> TimestampFile::read() const {
  if (std::error_code error; !std::filesystem::exists(path_, error) && !error) return 0;
  const Result<std::string> text = os::read_text_file(path_, max_state_size);
  if (!text) return fail(text.error());
  Result<wire::Timestamp> value = parse_state(*text);
  if (value) return value;
  return fail(value.error().code,
              fmt::format("{} {}: check that the clock is right, then move the file away", path_,
                          value.error().message));
}

Result<> TimestampFile::raise(wire::Timestamp limit) {
  const os::MachineLock lock = lock_beside(path_);
  const Result<wire::Timestamp> stored = read();
  if (!stored) return fail(stored.error());
  if (*stored != ours_) others_ = std::max(others_, *stored);
  // The value always changes, so that another process can tell that this one uses the file too.
  return write(std::max(limit, *stored + 1));
}

Result<> TimestampFile::release(wire::Timestamp used) {
  const os::MachineLock lock = lock_beside(path_);
  const Result<wire::Timestamp> stored = read();
  if (!stored) return fail(stored.error());
  return write(std::max({used, others_, *stored == ours_ ? 0 : *stored}));
}

Result<> TimestampFile::write(wire::Timestamp value) {
  value = std::min(value, wire::max_timestamp);
  Result<> written = os::write_file(
      path_, fmt::format("{}{}\n{}{}\n", state_heading, state_version, timestamp_label, value),
      {.if_exists = os::IfExists::replace, .mode = 0600});
  if (written) ours_ = value;
  return written;
}

}  // namespace mavloom::signing
