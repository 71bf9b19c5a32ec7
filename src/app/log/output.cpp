#include "app/log/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "base/text.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::app {
namespace {

tl::unexpected<Error> cannot_write(const std::string& path, int code) {
  return fail(fmt::format("cannot write {}: {}", path, base::system_error_text(code)));
}

}  // namespace

Result<> check_not_same_file(const std::string& input, const std::string& output) {
  struct stat in{};
  struct stat out{};
  if (::stat(input.c_str(), &in) == 0 && ::stat(output.c_str(), &out) == 0 &&
      in.st_dev == out.st_dev && in.st_ino == out.st_ino) {
    return fail(fmt::format("{} is the log itself: name another file", output));
  }
  return {};
}

Result<> check_not_a_log(const std::string& output) {
  struct stat status{};
  if (::stat(output.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  if (!log::Reader::open(output)) return {};
  return fail(fmt::format("{} is a flight log, and is not overwritten: name another file", output));
}

DraftFile::DraftFile(std::string path) : path_(std::move(path)) {
  struct stat status{};
  const bool is_replaceable = ::lstat(path_.c_str(), &status) != 0 || S_ISREG(status.st_mode);
  draft_path_ = is_replaceable ? fmt::format("{}.{}.tmp", path_, ::getpid()) : path_;
}

DraftFile::~DraftFile() {
  if (has_draft_) ::unlink(draft_path_.c_str());
}

Result<> DraftFile::flush() {
  const bool is_direct = draft_path_ == path_;
  if (!descriptor_) {
    const int how = has_draft_ ? O_APPEND : O_CREAT | (is_direct ? O_TRUNC : O_EXCL);
    descriptor_ = base::Descriptor(::open(draft_path_.c_str(), O_WRONLY | O_CLOEXEC | how, 0666));
    if (!descriptor_) return cannot_write(path_, errno);
    has_draft_ = !is_direct;
  }
  if (const int code = base::write_all(descriptor_.get(), pending_))
    return cannot_write(path_, code);
  if (!is_direct && ::close(descriptor_.release()) != 0) return cannot_write(path_, errno);
  pending_.clear();
  return {};
}

Result<> DraftFile::finish() {
  if (Result<> flushed = flush(); !flushed || !has_draft_) return flushed;
  if (std::rename(draft_path_.c_str(), path_.c_str()) != 0) return cannot_write(path_, errno);
  has_draft_ = false;
  return {};
}

}  // namespace mavloom::app
