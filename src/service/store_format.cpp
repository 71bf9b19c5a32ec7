#include "service/store_format.hpp"

#include <fmt/core.h>

#include "mavloom/service/files/storage.hpp"
#include "service/ftp/file_crc.hpp"

namespace mavloom::service {
namespace {

constexpr std::string_view store_version = "1";

}  // namespace

std::uint32_t crc32_of(std::string_view bytes) {
  const auto file =
      make_memory_storage(bytes.size())->open("bytes", Storage::Mode::replace).value();
  (void)file->write(0, {reinterpret_cast<const std::uint8_t*>(bytes.data()),
                        bytes.size()});  // The storage has exactly this size.
  return FileCrc::of(*file).value();
}

std::string with_store_header(std::string_view kind, std::string_view body) {
  return fmt::format("mavloom {} {} {:08x}\n{}", kind, store_version, crc32_of(body), body);
}

Result<std::string> load_store_body(Store& store, std::string_view kind) {
  const auto loaded = store.load();
  if (!loaded) return fail(loaded.error());
  if (!*loaded) return std::string();
  const std::string& bytes = **loaded;
  std::string body = bytes.substr(bytes.find('\n') + 1);
  if (with_store_header(kind, body) == bytes) return body;

  const std::string start = fmt::format("mavloom {} ", kind);
  const char* fault = "is damaged";
  if (!bytes.starts_with(fmt::format("{}{} ", start, store_version))) {
    fault = bytes.starts_with(start) ? "was written by another version of mavloom"
                                     : "is something else";
  }
  return fail(ErrorCode::invalid_data,
              fmt::format("the store of {}, {}, {}; move it away to start afresh", kind,
                          store.name(), fault));
}

}  // namespace mavloom::service
