#include "mavloom/os/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <utility>

#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"
#include "os/posix/rename.hpp"

namespace mavloom::os {
namespace {

constexpr int max_link_depth = 40;  // As Linux has it.
constexpr int max_drafts_of_one_file = 100;
constexpr std::size_t max_draft_stem_bytes = 200;  // A name has 255, and a draft's adds to it.

tl::unexpected<Error> write_failure(const std::string& path, int code) {
  if (code == EEXIST)
    return fail(ErrorCode::already_exists, fmt::format("{} exists, and was not replaced", path));
  return fail(code_of_errno(code),
              fmt::format("cannot write {}: {}", path, base::system_error_text(code)));
}

/// Where a name leads, and what is there.
struct Destination {
  std::filesystem::path path;
  std::optional<struct stat> status;
  bool is_open_descriptor = false;  // Such as /dev/stdout, which the shell has prepared.

  std::string folder() const { return path.has_parent_path() ? path.parent_path().string() : "."; }
  bool is_direct() const { return is_open_descriptor || (status && !S_ISREG(status->st_mode)); }
  bool has_content() const {
    if (!status || is_open_descriptor) return false;
    return S_ISBLK(status->st_mode) || (S_ISREG(status->st_mode) && status->st_size > 0);
  }
};

Destination destination_of(const std::string& path) {
  Destination destination{.path = path, .status = std::nullopt};
  for (int depth = 0; depth < max_link_depth; ++depth) {
    std::error_code error;
    const std::filesystem::path target = std::filesystem::read_symlink(destination.path, error);
    if (error) break;
    const std::filesystem::path folder = std::filesystem::canonical(destination.folder(), error);
    destination.is_open_descriptor = folder.string().starts_with("/proc/");
    if (destination.is_open_descriptor) break;
    destination.path = destination.path.parent_path() / target;
  }
  if (struct stat status{}; ::stat(destination.path.c_str(), &status) == 0) {
    destination.status = status;
  }
  return destination;
}

int obstacle_to_writing(const Destination& destination, IfExists if_exists) {
  if (destination.status && S_ISDIR(destination.status->st_mode)) return EISDIR;
  if (if_exists == IfExists::refuse && destination.has_content()) return EEXIST;
  if (::access(destination.path.c_str(), W_OK) != 0 && errno != ENOENT) return errno;
  if (destination.is_direct()) return 0;
  if (!destination.path.has_filename()) return ENOENT;
  return ::access(destination.folder().c_str(), W_OK | X_OK) == 0 ? 0 : errno;
}

std::string draft_name(const Destination& destination, int number) {
  std::string stem = destination.path.filename().string();
  if (stem.size() > max_draft_stem_bytes) stem = std::to_string(std::hash<std::string>()(stem));
  return fmt::format("{}/.{}{}.mavloom-draft", destination.folder(), stem,
                     number == 0 ? "" : fmt::format(".{}", number));
}

bool is_named(int descriptor, const std::string& path) {
  struct stat open{};
  struct stat named{};
  return ::fstat(descriptor, &open) == 0 && ::lstat(path.c_str(), &named) == 0 &&
         open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

// A writer holds a lock on its draft, so a draft that can be locked has been abandoned.
void remove_if_abandoned(const std::string& draft) {
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (file && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0 && is_named(file.get(), draft)) {
    ::unlink(draft.c_str());
  }
}

std::string descriptor_path(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

Descriptor open_nameless_draft(const std::string& folder, unsigned mode) {
  Descriptor file(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  // It can be given a name only through /proc, which a container may lack.
  if (!file || ::access(descriptor_path(file).c_str(), F_OK) != 0) return {};
  ::flock(file.get(), LOCK_EX | LOCK_NB);
  return file;
}

void set_modified(const Descriptor& file, WallTime time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const std::array<timespec, 2> accessed_and_modified{
      {{0, UTIME_OMIT}, {seconds.time_since_epoch().count(), Duration(time - seconds).count()}}};
  ::futimens(file.get(), accessed_and_modified.data());
}

// A rename is durable only once its folder is.
void sync_folder(const std::string& folder) {
  const Descriptor handle(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (handle) ::fsync(handle.get());
}

}  // namespace

struct OutputFile::State {
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (owns_draft()) ::unlink(draft.c_str());
  }

  // A closed draft has no lock, so another writer of the same file may have taken its name.
  bool owns_draft() const {
    if (draft.empty()) return false;
    if (file) return true;
    struct stat now{};
    return ::lstat(draft.c_str(), &now) == 0 && now.st_ino == closed.st_ino &&
           now.st_size == closed.st_size;
  }

  // `make` creates the draft under the name that it is given, and returns 0 or an `errno` value.
  int claim_draft_name(const std::function<int(const std::string&)>& make) {
    for (int number = 0; number < max_drafts_of_one_file; ++number) {
      const std::string name = draft_name(destination, number);
      remove_if_abandoned(name);
      const int code = make(name);
      if (code == 0) draft = name;
      if (code != EEXIST) return code;
    }
    return EBUSY;
  }

  int open() {
    if (destination.is_direct()) {
      const int append = destination.is_open_descriptor ? O_APPEND : 0;
      file = Descriptor(::open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC | append));
      return file ? 0 : errno;
    }
    const unsigned mode = destination.status ? 0600 : options.mode;
    file = open_nameless_draft(destination.folder(), mode);
    const int code = file ? 0 : claim_draft_name([&](const std::string& name) {
      file = Descriptor(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
      if (!file) return errno;
      ::flock(file.get(), LOCK_EX);
      return is_named(file.get(), name) ? 0 : EEXIST;
    });
    if (code == 0 && destination.status) inherit_permissions(*destination.status);
    return code;
  }

  // Only root may give a file away, and FAT has no permissions, so neither failure is an error.
  void inherit_permissions(const struct stat& old) const {
    const bool has_group = ::fchown(file.get(), old.st_uid, old.st_gid) == 0 ||
                           ::fchown(file.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
    ::fchmod(file.get(), old.st_mode & (has_group ? 0777U : 0707U));
  }

  int link_as(const std::string& name) const {
    const std::string from = descriptor_path(file);
    return ::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0 ? 0
                                                                                            : errno;
  }

  int name_draft() {
    if (!draft.empty()) return 0;
    return claim_draft_name([&](const std::string& name) { return link_as(name); });
  }

  // NFS reports a failed write only when a descriptor is closed, and a copy keeps ours open.
  int settle() const {
    if (!file) return 0;
    if (options.modified) set_modified(file, *options.modified);
    if (options.is_durable) return ::fsync(file.get()) == 0 || errno == EINVAL ? 0 : errno;
    const int copy = ::dup(file.get());
    return copy < 0 || ::close(copy) == 0 ? 0 : errno;
  }

  int publish() {
    if (!draft.empty() && !owns_draft()) return EBUSY;
    const std::string name = destination.path.string();
    const int code =
        draft.empty() ? link_as(name) : rename_without_replacing(AT_FDCWD, draft, AT_FDCWD, name);
    if (code != EEXIST) return code;
    if (options.if_exists == IfExists::refuse && has_content(name)) return EEXIST;
    if (const int named = name_draft(); named != 0) return named;
    return std::rename(draft.c_str(), name.c_str()) == 0 ? 0 : errno;
  }

  Result<> result() const { return failure == 0 ? Result<>() : write_failure(path, failure); }

  std::string path;  // As the caller spelled it.
  WriteOptions options;
  Destination destination;
  Descriptor file;
  std::string draft;  // Empty while the draft has no name.
  struct stat closed{};
  int failure = 0;
};

OutputFile::OutputFile(std::unique_ptr<State> state) : state_(std::move(state)) {}
OutputFile::OutputFile(OutputFile&&) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&&) noexcept = default;
OutputFile::~OutputFile() = default;

Result<OutputFile> OutputFile::create(const std::string& path, const WriteOptions& options) {
  auto state = std::make_unique<State>();
  state->path = path;
  state->options = options;
  state->destination = destination_of(path);
  int code = obstacle_to_writing(state->destination, options.if_exists);
  if (code == 0) code = state->open();
  if (code != 0) return write_failure(path, code);
  return OutputFile(std::move(state));
}

Result<> OutputFile::write(std::string_view bytes) {
  if (state_->failure == 0) state_->failure = write_all(state_->file.get(), bytes);
  return state_->result();
}

Result<> OutputFile::close() {
  State& state = *state_;
  if (state.failure == 0 && state.file && !state.destination.is_direct()) {
    state.failure = state.settle();
    if (state.failure == 0) state.failure = state.name_draft();
    ::fstat(state.file.get(), &state.closed);
    state.file = {};
  }
  return state.result();
}

Result<> OutputFile::commit() {
  State& state = *state_;
  if (!state.destination.is_direct()) {
    if (state.failure == 0) state.failure = state.settle();
    if (state.failure == 0) state.failure = state.publish();
    if (state.failure != 0) return state.result();
    state.draft.clear();
    if (state.options.is_durable) sync_folder(state.destination.folder());
  }
  state.file = {};
  return state.result();
}

Result<> write_file(const std::string& path, std::string_view bytes, const WriteOptions& options) {
  Result<OutputFile> file = OutputFile::create(path, options);
  if (!file) return fail(file.error());
  return file->write(bytes).and_then([&] { return file->commit(); });
}

Result<> check_can_write(const std::string& path, IfExists if_exists) {
  const int code = obstacle_to_writing(destination_of(path), if_exists);
  return code == 0 ? Result<>() : write_failure(path, code);
}

bool has_content(const std::string& path) { return destination_of(path).has_content(); }

bool is_same_file(const std::string& first, const std::string& second) {
  struct stat one{};
  struct stat other{};
  return ::stat(first.c_str(), &one) == 0 && ::stat(second.c_str(), &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

}  // namespace mavloom::os
