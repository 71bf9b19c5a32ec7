#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/wire/signing.hpp"

namespace mavloom::signing {

/// The platform's SHA-256, as a `wire::Sha256`. It allocates nothing.
wire::Digest sha256(wire::Bytes message);

/// The SHA-256 of the text, as MAVProxy makes a key.
wire::Key key_from_passphrase(std::string_view passphrase);

inline constexpr std::size_t max_key_file_size = 65536;

/// Reads a file of 64 hexadecimal digits, of a line `passphrase=TEXT`, or of 32 raw bytes. An error
/// never quotes the file's content.
Result<wire::Key> read_key(const std::string& path);

/// Makes a random key and stores it on disk, for its owner alone. A file with content is refused,
/// unless `replaces`. Its content is then kept as PATH.old, or PATH.old2 and so on, since a vehicle
/// may still need it. Returns that name, or an empty one.
Result<std::string> create_key_file(const std::string& path, bool replaces = false);

}  // namespace mavloom::signing
