#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "service/ftp/requester.hpp"

// These steps take several requests each. The calling task must own the requester.

namespace mavloom::service {

/// What a server holds under a name, beside a file of ours.
enum class RemoteContent : std::uint8_t {
  none,
  empty,
  same,
  different,
  same_size,  ///< There were no CRC32s to compare.
};

/// Our side of a comparison. `crc32` is called only if the sizes are equal.
struct OwnContent {
  std::uint64_t size = 0;
  std::function<std::optional<std::uint32_t>()> crc32;
};

/// Asks for a file's CRC32. A server that ignores the request, and answers others, is taken to have
/// refused it as unknown.
void ask_remote_crc32(FtpRequester& requester, const std::string& path, std::uint64_t size,
                      FtpRequester::Then then);

void compare_with_remote(FtpRequester& requester, const std::string& path, OwnContent own,
                         std::function<void(const Outcome<RemoteContent>&)> then);

/// Renames a file on the server. With `replaces`, a file at `to` is replaced, also on a server that
/// does not rename onto one: it is then moved aside first, and moved back on a failure.
void rename_remote(FtpRequester& requester, const std::string& from, const std::string& to,
                   bool replaces, std::function<void(const Completion&)> then);

/// The verdict on a request that changes something, such as "remove x".
Completion judge_ftp_change(const FtpRequester& requester, const std::optional<FtpPacket>& reply,
                            const std::string& what);

/// Whether both paths fit one request.
bool fits_ftp_rename(const std::string& from, const std::string& to);

}  // namespace mavloom::service
