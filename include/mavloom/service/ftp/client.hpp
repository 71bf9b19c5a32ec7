#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

struct FtpOptions {
  /// File bytes in a message, from 1 to 239. With error correction on, 110 suits a SiK radio.
  std::uint8_t chunk_size = 239;
  /// Compares CRC32s after a transfer. That is never done under @PARAM, @SYS and @MISSION, whose
  /// files ArduPilot makes anew each time.
  bool verify = true;
  /// Reuses what an interrupted transfer left, or a whole copy, if it matches. It needs `verify`.
  bool resume = true;
  /// Asks for modification times in listings, from servers that have them.
  bool list_times = false;
  /// What to do if the target of a download, an upload or a rename exists with other content. An
  /// empty file is always replaced.
  IfDifferent if_different = IfDifferent::refuse;
  /// Allows an upload to @PARAM or @MISSION, which bypasses the guards of `ParameterClient` and
  /// `MissionClient`. ArduPilot does not say whether it took the content, so it ends unconfirmed.
  bool force = false;
};

struct FtpContext;

/// Reads and changes the files on another component. Operations run one after another, and may
/// outlive the client. Progress is in bytes. While the server is busy with another station, they
/// wait as long as the host's patience.
class FtpClient {
 public:
  static constexpr std::size_t max_path_bytes = 238;
  static constexpr std::size_t max_read_bytes = std::size_t{64} << 20U;
  static constexpr std::size_t max_entries = 100'000;
  static constexpr std::size_t max_depth = 32;

  FtpClient(Host& host, const Peer& server, FtpOptions options = {});

  /// Lists a folder, without `.` and `..`. The names are the server's: check them before making
  /// paths of them. The verdict's message names entries that the server has, but could not list.
  Operation list(std::string path, Callbacks<std::vector<FileEntry>> callbacks);

  /// These two transfer a file to and from memory.
  Operation read(std::string path, Callbacks<std::vector<std::uint8_t>> callbacks);
  Operation write(std::string path, const std::vector<std::uint8_t>& bytes,
                  Callbacks<Transferred> callbacks);

  /// Writes `local`.part, which becomes `local` when it is whole. An earlier part that is not
  /// the file's beginning is kept.
  Operation download(std::string remote, std::shared_ptr<Storage> storage, std::string local,
                     Callbacks<Transferred> callbacks);

  /// Writes `remote`.CRC32.part, which becomes `remote` when it is whole, so a failure leaves the
  /// old file. A new file that cannot be renamed is written in place.
  Operation upload(std::shared_ptr<Storage> storage, std::string local, std::string remote,
                   Callbacks<Transferred> callbacks);

  /// These two copy a folder and all below it. The target folder is made if need be. A file that is
  /// refused, or cannot be listed, or whose name would lead out of its folder, is skipped, and the
  /// result is a failure that names it. The value counts what was done in any case.
  Operation download_folder(std::string remote, std::shared_ptr<Storage> storage, std::string local,
                            Callbacks<Transferred> callbacks);
  Operation upload_folder(std::shared_ptr<Storage> storage, std::string local, std::string remote,
                          Callbacks<Transferred> callbacks);

  Operation make_folder(const std::string& path, Callbacks<> callbacks);
  Operation remove_folder(const std::string& path, Callbacks<> callbacks);
  Operation remove_file(const std::string& path, Callbacks<> callbacks);

  /// Fails with `FailureKind::mismatch` if a file at `to` may not be replaced.
  Operation rename(const std::string& from, const std::string& to, Callbacks<> callbacks);

  Operation truncate(const std::string& path, std::uint32_t size, Callbacks<> callbacks);

  /// Asks for a file's checksum. It is MAVLink's CRC32, which starts at 0 and is not inverted.
  Operation crc32(std::string path, Callbacks<std::uint32_t> callbacks);

  /// Closes the server's open files. On PX4 that ends another station's transfer too.
  Operation reset(Callbacks<> callbacks);

 private:
  std::shared_ptr<FtpContext> context_;
};

}  // namespace mavloom::service
