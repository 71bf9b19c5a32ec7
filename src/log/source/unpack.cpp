#include "log/source/unpack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "log/bytes.hpp"
#include "log/source/detect.hpp"
#include "mavloom/base/archive.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/log_files.hpp"
#include "os/open_file.hpp"

// Readers go back and forth in a log, so it is unpacked once into a temporary file. Until the last
// function here, an error is a cause without the file's name.

namespace mavloom::log {
namespace {

constexpr std::size_t sampled_member_bytes = std::size_t{64} << 10U;
// Unpacking stops early if this much shows no log, so that a video is refused quickly.
constexpr std::uint64_t max_bytes_before_log = std::uint64_t{8} << 20U;
constexpr std::size_t max_names_listed = 5;

class UnpackedSource final : public ByteSource {
 public:
  UnpackedSource(std::string name, os::OpenFile file, std::string file_name, Packing how)
      : origin(std::move(how)),
        name_(std::move(name)),
        file_(std::move(file)),
        file_name_(std::move(file_name)) {}

  std::string name() const override { return name_; }
  std::uint64_t size() const override { return size_; }
  const Packing* packing() const override { return &origin; }

  Result<> append(std::string_view bytes) {
    if (const int error = file_.write_next(as_bytes(bytes)).error) {
      return fail(code_of_errno(error), fmt::format("it cannot be unpacked to {}: {}", file_name_,
                                                    base::system_error_text(error)));
    }
    size_ += bytes.size();
    return {};
  }

  Packing origin;

 private:
  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override {
    const auto count = file_.read_at(offset, out);
    if (count && *count == out.size()) return {};
    return fail(ErrorCode::io, "its unpacked copy cannot be read");
  }

  std::string name_;
  os::OpenFile file_;
  std::string file_name_;
  std::uint64_t size_ = 0;
};

base::ArchiveReader archive_in(ByteSource& file) {
  return {file.size(), [&file](std::uint64_t offset, std::span<std::uint8_t> out) {
            return file.read(offset, out);
          }};
}

tl::unexpected<Error> unpacks_too_far(std::uint64_t max_bytes) {
  return fail(ErrorCode::limit_exceeded,
              fmt::format("it unpacks to more than the limit of {} bytes for a file of its size: "
                          "unpack it yourself",
                          max_bytes));
}

tl::unexpected<Error> no_such_member() {
  return fail(ErrorCode::not_found, "its archive holds no such file");
}

// An archive's logs are its files of the highest likeness. Stations save a raw capture beside each
// tlog, and it holds nothing more.
enum class Likeness : std::uint8_t { none, by_name, raw_capture, log };

struct ListedMember {
  std::string name;
  Likeness likeness = Likeness::none;
};

Likeness likeness_of(base::ArchiveReader& archive, const std::string& name,
                     const wire::MessageTable& messages) {
  std::string start;
  bool is_readable = true;
  while (is_readable && start.size() < sampled_member_bytes) {
    const auto block = archive.read();
    is_readable = block.has_value();
    if (is_readable && block->empty()) break;
    start += block.value_or("").substr(0, sampled_member_bytes);
  }
  const auto sample = memory_source(as_bytes(start));
  if (const auto format = detect_format(*sample, messages))
    return *format == Format::mavlink_raw ? Likeness::raw_capture : Likeness::log;
  const NameKind kind = kind_of_name(name);
  // "flight.bin.zip" is an archive that is named for its log.
  const std::size_t own_name_size = kind == NameKind::archive ? name.rfind('.') : name.size();
  const bool has_log_name = kind_of_name(name.substr(0, own_name_size)) == NameKind::log;
  if (has_log_name && (!is_readable || is_packed(*sample))) return Likeness::log;
  return kind == NameKind::other || start.empty() ? Likeness::none : Likeness::by_name;
}

// Only a zip archive lets a reader go straight to a file, and has a checksum for each.
bool is_zip(ByteSource& file) {
  return identify_start(file).value_or(base::FileFormat()).name == "a zip archive";
}

// An archive that was cut is listed as far as it goes.
Result<std::vector<ListedMember>> list_members(ByteSource& file, const wire::MessageTable& messages,
                                               std::uint64_t max_bytes) {
  base::ArchiveReader archive = archive_in(file);
  std::vector<ListedMember> members;
  // Passing over a file of a compressed tar archive means unpacking it.
  std::uint64_t passed_bytes = 0;
  const bool can_skip = is_zip(file);
  for (;;) {
    const auto member = archive.next_member();
    if (!member && members.empty()) return fail(member.error());
    if (!member && !archive.is_cut_short()) return fail(member.error());
    if (!member || !*member) return members;
    const std::string& name = (*member)->name;
    if (name.empty()) return std::vector<ListedMember>{{name, Likeness::log}};
    if (members.size() == max_files_in_archive) {
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("it holds more than the limit of {} files", max_files_in_archive));
    }
    if (!can_skip) passed_bytes += std::min((*member)->claimed_size.value_or(0), max_bytes + 1);
    if (passed_bytes > max_bytes) return unpacks_too_far(max_bytes);
    members.push_back({name, likeness_of(archive, name, messages)});
    if (archive.is_cut_short()) return members;
  }
}

std::vector<std::string> names_of_likeliest(const std::vector<ListedMember>& members,
                                            Likeness least) {
  for (const ListedMember& member : members) least = std::max(least, member.likeness);
  std::vector<std::string> names;
  for (const ListedMember& member : members) {
    if (member.likeness == least) names.push_back(member.name);
  }
  return names;
}

std::string first_few(std::span<const std::string> names) {
  const auto shown = names.first(std::min(names.size(), max_names_listed));
  return base::printable(fmt::to_string(fmt::join(shown, ", "))) +
         (names.size() > shown.size() ? " and more" : "");
}

std::string member_path(const std::string& outer, const std::string& inner) {
  return outer + (outer.empty() || inner.empty() ? "" : "/") + inner;
}

// A lone file is taken whatever it is, so that the reader can name its format.
Result<std::string> only_log_among(const std::vector<ListedMember>& members,
                                   const std::string& outer_member) {
  const std::vector<std::string> logs = names_of_likeliest(members, Likeness::by_name);
  if (logs.size() == 1) return logs.front();
  if (members.size() == 1) return members.front().name;
  if (members.empty()) return fail(ErrorCode::invalid_data, "it holds no file");
  if (logs.empty()) {
    return fail(
        ErrorCode::invalid_data,
        "it holds no flight log, only " + first_few(names_of_likeliest(members, Likeness::none)));
  }
  return fail(
      ErrorCode::invalid_argument,
      fmt::format("it holds {} logs ({}): name one as ARCHIVE/{}", logs.size(), first_few(logs),
                  base::printable(member_path(outer_member, logs.front()))));
}

// `tar` may put "./" before each name, which nobody would type.
std::string_view without_dot_folder(std::string_view name) {
  return name.substr(name.starts_with("./") ? 2 : 0);
}

// Gives the name of the file at which `path` begins, and leaves in `path` what lies within that
// file.
Result<std::string> find_member(base::ArchiveReader& archive, std::string& path) {
  const std::string_view wanted = without_dot_folder(path);
  for (std::size_t count = 0; count < max_files_in_archive; ++count) {
    const auto member = archive.next_member();
    if (!member) return fail(member.error());
    if (!*member) break;
    if ((*member)->name.empty()) return "";
    const std::string name(without_dot_folder((*member)->name));
    if (wanted != name && !wanted.starts_with(name + '/')) continue;
    path = std::string(wanted.substr(std::min(name.size() + 1, wanted.size())));
    return (*member)->name;
  }
  return no_such_member();
}

Result<> copy_member(base::ArchiveReader& archive, UnpackedSource& copy,
                     const wire::MessageTable& messages, std::uint64_t max_bytes) {
  for (bool is_known = false;;) {
    const auto block = archive.read();
    if (!block) {
      // What corrupted data unpacks to looks sound, and most logs have no checksums to show it.
      if (!archive.is_cut_short() || copy.size() == 0) return fail(block.error());
      copy.origin.is_cut_short = true;
      return {};
    }
    if (block->empty()) return {};
    if (copy.size() + block->size() > max_bytes) return unpacks_too_far(max_bytes);
    if (Result<> written = copy.append(*block); !written) return written;
    if (!is_known && copy.size() >= max_bytes_before_log) {
      if (!is_packed(copy) && !detect_format(copy, messages))
        return fail(ErrorCode::invalid_data, explain_other_format(copy, "a flight log"));
      is_known = true;
    }
  }
}

// `member` is a path through the layers, from which this takes its part.
Result<std::shared_ptr<UnpackedSource>> unpack_layer(ByteSource& file, const std::string& name,
                                                     Packing packing, std::string& member,
                                                     const wire::MessageTable& messages,
                                                     std::uint64_t max_bytes) {
  // The listing also finds what passes a limit, or is corrupted, before anything is written.
  if (member.empty() || !is_zip(file)) {
    const auto members = list_members(file, messages, max_bytes);
    if (!members) return fail(members.error());
    auto chosen = member.empty() ? only_log_among(*members, packing.member) : member;
    if (!chosen) return fail(chosen.error());
    member = std::move(*chosen);
  }
  base::ArchiveReader archive = archive_in(file);
  const auto found = find_member(archive, member);
  if (!found) return fail(found.error());
  packing.member = member_path(packing.member, *found);

  std::string copy_name;
  auto temporary = os::OpenFile::create_temporary(copy_name);
  if (!temporary) {
    return fail(code_of_errno(temporary.error()),
                fmt::format("it cannot be unpacked to {}: {}", copy_name,
                            base::system_error_text(temporary.error())));
  }
  auto copy =
      std::make_shared<UnpackedSource>(name, std::move(*temporary), copy_name, std::move(packing));
  return copy_member(archive, *copy, messages, max_bytes).map([&] { return copy; });
}

}  // namespace

std::uint64_t unpacking_limit(std::uint64_t packed_size) {
  return std::clamp(std::min(packed_size, max_unpacked_bytes) * max_unpacked_ratio,
                    always_unpacked_bytes, max_unpacked_bytes);
}

bool is_packed(ByteSource& file) {
  const auto format = identify_start(file);
  return format && format->kind == base::FileFormat::Kind::packed;
}

Result<std::vector<std::string>> list_packed_logs(ByteSource& file,
                                                  const wire::MessageTable& messages) {
  return list_members(file, messages, unpacking_limit(file.size())).map([](const auto& members) {
    return names_of_likeliest(members, Likeness::by_name);
  });
}

Result<std::shared_ptr<ByteSource>> unpack_log(const std::shared_ptr<ByteSource>& file,
                                               const wire::MessageTable& messages,
                                               const UnpackOptions& options) {
  const std::string name = file->name() + (options.member.empty() ? "" : '/' + options.member);
  const auto refuse = [&](const Error& cause) {
    const Result<> read = file->check();
    return fail(read ? cause.within("cannot read " + name) : read.error());
  };
  const auto format = identify_start(*file);
  if (!format || format->kind != base::FileFormat::Kind::packed) {
    if (options.member.empty()) return file;
    return refuse({ErrorCode::not_found, file->name() + " is neither a folder nor an archive"});
  }
  const std::uint64_t max_bytes = options.max_bytes.value_or(unpacking_limit(file->size()));
  Packing packing{.format = std::string(format->name), .packed_size = file->size()};
  std::shared_ptr<ByteSource> layer = file;
  std::string member = options.member;
  for (int i = 0; i < max_layers_of_packing; ++i) {
    const auto inner = unpack_layer(*layer, name, packing, member, messages, max_bytes);
    if (!inner) return refuse(inner.error());
    packing = (*inner)->origin;
    layer = *inner;
    if (is_packed(*layer)) continue;
    if (!member.empty()) return refuse(no_such_member().value());
    return file->check().map([&] { return layer; });
  }
  return refuse({ErrorCode::limit_exceeded,
                 fmt::format("it is packed more than {} times over", max_layers_of_packing)});
}

}  // namespace mavloom::log
