#include "mavloom/base/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdio>
#include <set>
#include <utility>

#include "mavloom/base/text.hpp"

namespace mavloom::base {
namespace {

constexpr std::size_t archive_block_size = std::size_t{64} << 10U;

Error damaged_packing(std::string_view cause) {
  return {ErrorCode::invalid_data,
          fmt::format("its packed data is damaged or cut short ({})", printable(trim(cause)))};
}

// libarchive converts names to the thread's locale, and drops those that the locale cannot spell.
class Utf8Locale {
#ifdef LC_CTYPE_MASK
 public:
  Utf8Locale() : before_(uselocale(utf8())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static const auto locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_;
#endif
};

// The packed bytes, block by block. A failure ends them, and is kept for the reader to report.
class PackedInput {
 public:
  PackedInput(std::uint64_t size, ArchiveReader::ReadPacked read)
      : size_(size), read_(std::move(read)) {}

  std::span<std::uint8_t> next_block() {
    block_.resize(std::min<std::uint64_t>(archive_block_size, size_ - offset_));
    if (failure || block_.empty()) return {};
    if (const Result<> read = read_(offset_, block_); !read) {
      failure = read.error();
      return {};
    }
    offset_ += block_.size();
    return block_;
  }

  std::int64_t seek(std::int64_t distance, int whence) {
    const std::uint64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? offset_ : size_;
    const std::uint64_t wanted = origin + static_cast<std::uint64_t>(distance);
    if (wanted > size_) return ARCHIVE_FATAL;
    offset_ = wanted;
    return static_cast<std::int64_t>(offset_);
  }

  std::optional<Error> failure;
  bool is_cut_short = false;

 private:
  std::uint64_t size_;
  ArchiveReader::ReadPacked read_;
  std::uint64_t offset_ = 0;
  std::vector<std::uint8_t> block_;
};

// libarchive does not verify a gzip file's checksum, so zlib unpacks that format for it.
class GzipInput {
 public:
  explicit GzipInput(PackedInput& input) : input_(input) {
    constexpr int expect_gzip_header = 16;
    status_ = inflateInit2(&stream_, MAX_WBITS + expect_gzip_header);
  }
  GzipInput(const GzipInput&) = delete;
  GzipInput& operator=(const GzipInput&) = delete;
  ~GzipInput() { inflateEnd(&stream_); }

  std::span<std::uint8_t> next_block() {
    stream_.next_out = block_.data();
    stream_.avail_out = static_cast<uInt>(block_.size());
    while (stream_.avail_out > 0 && (status_ == Z_OK || status_ == Z_STREAM_END)) {
      if (stream_.avail_in == 0) {
        const std::span<std::uint8_t> packed = input_.next_block();
        stream_.next_in = packed.data();
        stream_.avail_in = static_cast<uInt>(packed.size());
      }
      if (status_ == Z_STREAM_END) {
        // Another stream may follow, as in files that were joined. Zeros are padding.
        if (stream_.avail_in == 0) break;
        for (; stream_.avail_in > 0 && *stream_.next_in == 0; --stream_.avail_in) ++stream_.next_in;
        if (stream_.avail_in == 0) continue;
        inflateReset(&stream_);
      }
      status_ = inflate(&stream_, Z_NO_FLUSH);
    }
    const std::size_t count = block_.size() - stream_.avail_out;
    if (count == 0 && status_ != Z_STREAM_END && !input_.failure) {
      input_.failure = damaged_packing(stream_.msg != nullptr ? stream_.msg : "it ends too soon");
      input_.is_cut_short = status_ == Z_BUF_ERROR;
    }
    return {block_.data(), count};
  }

 private:
  PackedInput& input_;
  z_stream stream_{};
  int status_;
  std::array<std::uint8_t, archive_block_size> block_{};
};

bool is_macos_attributes(std::string_view name) {
  const std::string_view last_part = name.substr(name.rfind('/') + 1);
  return last_part.starts_with("._") || last_part == ".DS_Store";
}

}  // namespace

class ArchiveReader::State {
 public:
  State(std::uint64_t size, ReadPacked read) : input_(size, std::move(read)) {}

  Result<std::optional<Member>> next_member() {
    [[maybe_unused]] const Utf8Locale locale;
    const bool is_first = !archive_;
    if (is_first && !open(true)) return fail(last_error());
    auto member = next_file();
    // Zeros at a file's start, as damage leaves them, read as the end of an empty tar archive.
    if (is_first && member && !*member && archive_format(archive_.get()) == ARCHIVE_FORMAT_TAR)
      return open(false) ? next_file() : fail(last_error());
    return member;
  }

  Result<std::optional<Member>> next_file() {
    for (;;) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return finish().map([] { return std::optional<Member>(); });
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return fail(last_error());
      Member member{.is_encrypted = archive_entry_is_encrypted(entry) != 0};
      if (const char* name = archive_entry_pathname(entry)) member.name = name;
      if (archive_entry_size_is_set(entry) != 0) member.claimed_size = archive_entry_size(entry);
      is_encrypted_ = member.is_encrypted;
      is_sparse_ = archive_entry_sparse_count(entry) > 0;
      read_status_ = ARCHIVE_OK;
      const bool is_file =
          archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
      if (!is_file || is_macos_attributes(member.name)) continue;
      member.name = is_only_compressed() ? "" : distinct_name(std::move(member.name));
      return member;
    }
  }

  Result<std::string_view> read() {
    if (is_encrypted_) return fail(encrypted());
    if (is_sparse_) return fail(ErrorCode::unsupported, "it is stored sparsely: unpack it first");
    // A block that comes with a failure is given first, since it may be all of a small file.
    while (read_status_ == ARCHIVE_OK) {
      const void* bytes = nullptr;
      std::size_t count = 0;
      la_int64_t offset = 0;
      read_status_ = archive_read_data_block(archive_.get(), &bytes, &count, &offset);
      if (count > 0 && bytes != nullptr)
        return std::string_view(static_cast<const char*>(bytes), count);
    }
    if (read_status_ != ARCHIVE_EOF || input_.failure) return fail(last_error());
    return std::string_view();
  }

  bool is_cut_short() const {
    if (input_.failure) return input_.is_cut_short;
    if (archive_error_string(archive_.get()) == nullptr) return false;
    // libarchive says so only in words. The last two are liblzma's and zlib's "buffer error".
    const std::string words = to_lower(last_error().message);
    return std::ranges::any_of(
        std::array{"truncated", "no progress", "failed (-5)"},
        [&](const char* sign) { return words.find(sign) != std::string::npos; });
  }

 private:
  static Error encrypted() {
    return {ErrorCode::unsupported, "it is encrypted: unpack it with its password first"};
  }

  // An archive may hold a name twice, or one that cannot be decoded.
  std::string distinct_name(std::string name) {
    if (name.empty()) name = "unnamed";
    while (!names_.insert(name).second) name += fmt::format("#{}", names_.size() + 1);
    return name;
  }

  bool open(bool may_be_tar);
  bool is_only_compressed() const { return archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW; }

  // A tar archive ends before the checksum of the gzip file around it.
  Result<> finish() {
    constexpr int max_padding_blocks = 256;
    for (int i = 0; gzip_ && i < max_padding_blocks; ++i) {
      if (gzip_->next_block().empty()) break;
    }
    return input_.failure ? fail(*input_.failure) : Result<>();
  }

  Error last_error() const {
    if (input_.failure) return *input_.failure;
    const char* text = archive_error_string(archive_.get());
    const std::string_view cause = text != nullptr ? text : "it ends too soon";
    // libarchive tells these apart only in words.
    const std::string words = to_lower(cause);
    if (words.find("encrypted") != std::string::npos) return encrypted();
    if (words.find("unsupported") != std::string::npos ||
        words.find("too much memory") != std::string::npos) {
      return {ErrorCode::unsupported,
              fmt::format("it cannot be unpacked here ({}): unpack it first", printable(cause))};
    }
    return damaged_packing(cause);
  }

  PackedInput input_;
  std::optional<GzipInput> gzip_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{nullptr, archive_read_free};
  std::set<std::string> names_;
  bool is_encrypted_ = false;
  bool is_sparse_ = false;
  int read_status_ = ARCHIVE_EOF;
};

bool ArchiveReader::State::open(bool may_be_tar) {
  input_.seek(0, SEEK_SET);
  const std::span<std::uint8_t> start = input_.next_block();
  const std::string_view magic(reinterpret_cast<const char*>(start.data()), start.size());
  const bool is_gzip = magic.starts_with("\x1F\x8B");
  const bool is_zip_or_7z = magic.starts_with("PK\x03\x04") || magic.starts_with("PK\x05\x06") ||
                            magic.starts_with("7z\xBC\xAF");
  input_.seek(0, SEEK_SET);

  archive_.reset(archive_read_new());
  archive* const reader = archive_.get();
  if (is_zip_or_7z) {
    archive_read_support_format_zip(reader);
    archive_read_support_format_7zip(reader);
    archive_read_set_seek_callback(reader, [](archive*, void* self, la_int64_t by, int whence) {
      return la_int64_t{static_cast<State*>(self)->input_.seek(by, whence)};
    });
  } else {
    if (may_be_tar) archive_read_support_format_tar(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
  }
  if (is_gzip) {
    gzip_.emplace(input_);
  } else {
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_filter_lz4(reader);
  }
  archive_read_set_callback_data(reader, this);
  archive_read_set_read_callback(reader, [](archive*, void* self, const void** bytes) {
    State& state = *static_cast<State*>(self);
    const auto block = state.gzip_ ? state.gzip_->next_block() : state.input_.next_block();
    *bytes = block.data();
    return static_cast<la_ssize_t>(block.size());
  });
  return archive_read_open1(reader) == ARCHIVE_OK;
}

ArchiveReader::ArchiveReader(std::uint64_t packed_size, ReadPacked read)
    : state_(std::make_unique<State>(packed_size, std::move(read))) {}
ArchiveReader::~ArchiveReader() = default;

Result<std::optional<ArchiveReader::Member>> ArchiveReader::next_member() {
  return state_->next_member();
}

Result<std::string_view> ArchiveReader::read() { return state_->read(); }

bool ArchiveReader::is_cut_short() const { return state_->is_cut_short(); }

Result<std::vector<UnpackedFile>> unpack(std::string_view packed, std::size_t max_bytes) {
  ArchiveReader reader(packed.size(), [&](std::uint64_t offset, std::span<std::uint8_t> out) {
    std::ranges::copy(packed.substr(offset, out.size()), out.begin());
    return Result<>();
  });
  std::vector<UnpackedFile> files;
  std::size_t total = 0;
  for (;;) {
    const auto member = reader.next_member();
    if (!member) return fail(member.error());
    if (!*member) return files;
    UnpackedFile& file = files.emplace_back(UnpackedFile{.name = (*member)->name});
    // Names count too, so that the limit also bounds the number of files.
    total += file.name.size();
    for (bool is_at_end = false; !is_at_end;) {
      const auto block = reader.read();
      if (!block) return fail(block.error());
      total += block->size();
      if (total > max_bytes) {
        return fail(ErrorCode::limit_exceeded,
                    fmt::format("it unpacks to more than the limit of {} bytes", max_bytes));
      }
      file.content += *block;
      is_at_end = block->empty();
    }
  }
}

}  // namespace mavloom::base
