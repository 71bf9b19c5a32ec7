#include "mavloom/signing/key.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <vector>

#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/os/crypto.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/os/output_file.hpp"

namespace mavloom::signing {
namespace {

constexpr std::size_t hex_key_size = 2 * sizeof(wire::Key);

bool is_hex(std::string_view text) {
  return text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

// A wrong guess at what belongs to the passphrase would only show as a peer that never answers.
Result<wire::Key> key_from_typed_passphrase(std::string_view text) {
  if (text.empty()) return fail(ErrorCode::invalid_data, "its passphrase is empty");
  const auto unclear = [](std::string_view what) {
    return fail(
        ErrorCode::invalid_data,
        fmt::format("its passphrase {}; remove that or, if it is part of the passphrase, give the "
                    "passphrase's SHA-256",
                    what));
  };
  if (text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'')) {
    return unclear("is in quotes");
  }
  for (const std::string_view comment : {" #", "\t#", " ;", "\t;"}) {
    if (text.find(comment) != std::string_view::npos) return unclear("seems to end in a comment");
  }
  return key_from_passphrase(text);
}

Result<wire::Key> key_from_line(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals != std::string_view::npos &&
      base::equal_ignoring_case(base::trim(line.substr(0, equals)), "passphrase")) {
    return key_from_typed_passphrase(base::trim(line.substr(equals + 1)));
  }
  if (line.starts_with("0x") || line.starts_with("0X")) line.remove_prefix(2);
  if (!is_hex(line))
    return fail(ErrorCode::invalid_data, "its line is neither hexadecimal nor a passphrase= line");
  if (line.size() != hex_key_size) {
    return fail(ErrorCode::invalid_data, fmt::format("it has {} hexadecimal digits", line.size()));
  }
  wire::Key key{};
  for (std::size_t i = 0; i < key.size(); ++i) {
    std::from_chars(line.data() + 2 * i, line.data() + 2 * i + 2, key[i], 16);
  }
  return key;
}

Result<wire::Key> key_from_text(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const std::string_view piece : base::split(text, '\n')) {
    const std::string_view line = base::trim(piece);
    if (!line.empty() && !line.starts_with('#')) lines.push_back(line);
  }
  if (lines.empty()) return fail(ErrorCode::invalid_data, "it holds no key");
  if (lines.size() > 1)
    return fail(ErrorCode::invalid_data, fmt::format("it has {} lines, not one", lines.size()));
  return key_from_line(lines.front());
}

// 32 random bytes are all plain text about once in 10^13 keys. Text of that size is a mistake, and
// taking it for a key would only show as a peer that never answers.
bool is_raw_key(std::string_view bytes, std::string_view text) {
  const auto is_plain = [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; };
  return bytes.size() == sizeof(wire::Key) && !std::all_of(text.begin(), text.end(), is_plain);
}

Result<wire::Key> key_from_bytes(std::string_view bytes) {
  const std::string text = base::normalize_text(bytes);
  Result<wire::Key> key = key_from_text(text);
  if (!key && is_raw_key(bytes, text)) {
    key = wire::Key{};
    std::copy(bytes.begin(), bytes.end(), key->begin());
  }
  if (key && *key == wire::Key{})
    return fail(ErrorCode::invalid_data, "its key is all zeros, which means no signing");
  return key;
}

// The usual errors would quote the path, which here is the secret.
Result<> check_is_no_key(const std::string& path) {
  if (!key_from_line(path)) return {};
  return fail(ErrorCode::invalid_argument, "give the name of a key file, not the key itself");
}

constexpr unsigned owner_only = 0600;

// The file is moved, so that the new one does not inherit permissions that let others read it.
Result<std::string> move_key_aside(const std::string& path) {
  std::error_code error;
  std::string kept = path + ".old";
  for (int number = 2; std::filesystem::exists(kept, error); ++number)
    kept = fmt::format("{}.old{}", path, number);
  std::filesystem::rename(path, kept, error);
  if (error) return fail(ErrorCode::io, fmt::format("cannot keep {}: {}", path, error.message()));
  return kept;
}

}  // namespace

wire::Digest sha256(wire::Bytes message) { return os::sha256(message); }

wire::Key key_from_passphrase(std::string_view passphrase) {
  return sha256({reinterpret_cast<const std::uint8_t*>(passphrase.data()), passphrase.size()});
}

Result<wire::Key> read_key(const std::string& path) {
  const Result<std::string> bytes = os::read_file(path, max_key_file_size);
  if (!bytes) {
    const Result<> named = check_is_no_key(path);
    return fail(named ? bytes.error() : named.error());
  }
  Result<wire::Key> key = key_from_bytes(*bytes);
  if (key) return key;
  return fail(key.error().code, fmt::format("{} is not a signing key: {}. Give 64 hexadecimal "
                                            "digits, a line passphrase=TEXT, or 32 raw "
                                            "bytes",
                                            path, key.error().message));
}

Result<std::string> create_key_file(const std::string& path, bool replaces) {
  if (const Result<> named = check_is_no_key(path); !named) return fail(named.error());
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, error);
  if (exists(status) && !is_regular_file(status))
    return fail(ErrorCode::invalid_argument, path + " is no plain file, so it cannot keep a key");
  if (os::has_content(path) && !replaces)
    return fail(ErrorCode::already_exists, path + " exists, and is not replaced");

  wire::Key key{};
  if (!os::fill_with_random(key)) return fail(ErrorCode::io, "the system gives no random numbers");
  std::string line;
  for (const std::uint8_t byte : key) line += fmt::format("{:02x}", byte);

  Result<std::string> kept = os::has_content(path) ? move_key_aside(path) : std::string();
  if (!kept) return kept;
  if (kept->empty()) std::filesystem::remove(path, error);  // An empty file has permissions too.
  const Result<> written = os::write_file(path, line + '\n', {.mode = owner_only});
  if (!written && !kept->empty()) std::filesystem::rename(*kept, path, error);
  return written.and_then([&] { return kept; });
}

}  // namespace mavloom::signing
