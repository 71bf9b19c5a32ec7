#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/wire/signing.hpp"

namespace mavloom::signing {

struct KeyFileOptions {
  /// Where the timestamp is kept. If empty, the key's path with `.timestamp` added.
  std::string state_path;
  /// The clock that `sign` and `verify` are handed; if empty, the system's. It keeps the stored
  /// timestamp ahead while nothing is sent, and is called from another thread.
  std::function<WallTime()> clock;
};

/// A key from a file, with its replay table and a timestamp that never repeats: not after a
/// restart, a kill or a clock set back. Links that use the same key must share one `KeyFile`.
///
/// Only `open` and the destructor wait for the disk; between them a thread of its own writes. Call
/// the rest from one thread at a time.
class KeyFile {
 public:
  static constexpr std::size_t max_streams = 4096;

  /// Fails if the key cannot be read (see `read_key`), or if there is a state file that cannot be
  /// understood. A state that cannot be written is only a `state_error`.
  static Result<KeyFile> open(const std::string& path, KeyFileOptions options = {});

  /// A key without files or a thread. Its timestamps are above `stored`, and are not kept.
  static KeyFile in_memory(const wire::Key& key, wire::Timestamp stored);

  KeyFile(KeyFile&& other) noexcept;
  KeyFile& operator=(KeyFile&& other) noexcept;
  ~KeyFile();

  /// As `wire::SigningState::sign`: empty for an unknown id.
  wire::FrameBuffer sign(wire::Frame frame, std::uint8_t link_id, WallTime now);
  wire::Verdict verify(wire::Frame frame, WallTime now);

  /// Why the timestamp is not safe on disk at present. Signing goes on, but a restart with the
  /// clock set back could repeat a timestamp, and peers would refuse those frames.
  std::optional<Error> state_error() const;

  /// Whether this holds `key`: for finding the links that must share it.
  bool holds(const wire::Key& key) const;

 private:
  struct Parts;
  explicit KeyFile(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::signing
