#include "support/packing.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <gtest/gtest.h>

#include <map>
#include <memory>

namespace mavloom::test {

std::string pack(const std::string& ending, const std::vector<base::UnpackedFile>& files,
                 const std::string& options) {
  const std::map<std::string, const char*> filters = {
      {".gz", "gzip"}, {".xz", "xz"}, {".bz2", "bzip2"}, {".zst", "zstd"}, {".lz4", "lz4"}};
  const std::map<std::string, const char*> formats = {
      {".zip", "zip"}, {".7z", "7zip"}, {".tar", "gnutar"}};
  std::string packed;
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_write_new(), archive_write_free);
  archive* const writer = owner.get();
  const auto format = formats.find(ending.substr(0, ending.find('.', 1)));
  archive_write_set_format_by_name(writer, format == formats.end() ? "raw" : format->second);
  if (const auto filter = filters.find(ending.substr(ending.rfind('.'))); filter != filters.end())
    archive_write_add_filter_by_name(writer, filter->second);
  EXPECT_EQ(archive_write_set_options(writer, options.c_str()), ARCHIVE_OK);
  archive_write_set_passphrase(writer, "secret");
  archive_write_set_bytes_in_last_block(writer, 1);
  const auto append = [](archive*, void* out, const void* bytes, std::size_t count) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), count);
    return static_cast<la_ssize_t>(count);
  };
  EXPECT_EQ(archive_write_open(writer, &packed, nullptr, append, nullptr), ARCHIVE_OK);
  for (const auto& [name, content] : files) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, name.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(entry, static_cast<la_int64_t>(content.size()));
    EXPECT_EQ(archive_write_header(writer, entry), ARCHIVE_OK);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  EXPECT_EQ(archive_write_close(writer), ARCHIVE_OK);
  return packed;
}

std::string pack(const std::string& ending, const std::string& content) {
  return pack(ending, {base::UnpackedFile{"flight", content}});
}

}  // namespace mavloom::test
