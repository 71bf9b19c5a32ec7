#include "mavloom/signing/key.hpp"

#include <gmock/gmock.h>

#include "mavloom/base/text.hpp"
#include "support/files.hpp"

namespace mavloom::signing {
namespace {

using testing::HasSubstr;
using testing::Not;

// The SHA-256 of "mavloom".
std::string hex_key() { return "97642e2dc524458d967da73ef85b340fa18c4f0f798b0e92267a4b5e098fbb8d"; }

std::string as_utf16(const std::string& ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

Result<wire::Key> key_in(const std::string& content) {
  return read_key(test::TempFolder().write("key", content));
}

TEST(ReadKey, TakesEachFormAsEditorsSaveIt) {
  const wire::Key key = key_from_passphrase("mavloom");
  const std::string hex = hex_key();
  for (const std::string& content : std::vector<std::string>{
           hex,
           hex + "\n",
           "0x" + base::to_upper(hex) + "\r\n",
           "\xEF\xBB\xBF# The fleet\r\n\r\n  " + hex + "\t\r\n\r\n",
           as_utf16(hex + "\r\n"),
           "passphrase=mavloom",
           "Passphrase = mavloom \r",
           "passphrase=mavloom\n# 32 bytes..\n",
           {key.begin(), key.end()},
       }) {
    EXPECT_TRUE(key_in(content) == key) << base::printable(content);
  }
}

TEST(ReadKey, APassphraseKeepsWhatIsInsideIt) {
  EXPECT_TRUE(key_in("passphrase=#a = b#;\"é\"\n") == key_from_passphrase("#a = b#;\"é\""));
}

TEST(ReadKey, RawBytesAreNotTidiedAsText) {
  for (const std::string start : {"\xFF\xFE", "\xEF\xBB\xBF", "\r\n", "#", " "}) {
    wire::Key key = key_from_passphrase("mavloom");
    std::copy(start.begin(), start.end(), key.begin());
    key.back() = '\n';
    EXPECT_TRUE(key_in({key.begin(), key.end()}) == key) << base::printable(start);
  }
}

TEST(ReadKey, AnErrorNamesTheCauseAndNeverTheKey) {
  const std::string hex = hex_key();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no key"},
      {"# " + hex, "no key"},
      {hex.substr(0, 63), "63 hexadecimal digits"},
      {hex.substr(0, 32), "32 hexadecimal digits"},
      {as_utf16(hex.substr(0, 15)), "15 hexadecimal digits"},  // 32 bytes, but text.
      {hex + "g", "neither"},
      {"password=" + hex, "neither"},
      {hex + "\n" + hex, "2 lines"},
      {"passphrase= \n", "empty"},
      {"passphrase=\"" + hex + "\"", "in quotes"},
      {"passphrase=" + hex + "  # the fleet", "comment"},
      {std::string(64, '0'), "all zeros"},
      {std::string(32, '\0'), "all zeros"},
      {hex + std::string(max_key_file_size, '\n'), "larger"},
  };
  for (const auto& [content, cause] : cases) {
    const Result<wire::Key> key = key_in(content);
    ASSERT_FALSE(key) << cause;
    EXPECT_THAT(key.error().message, HasSubstr(cause));
    EXPECT_THAT(key.error().message, HasSubstr("/key"));
    EXPECT_THAT(key.error().message, Not(HasSubstr(hex.substr(0, 6))));
  }
}

}  // namespace
}  // namespace mavloom::signing
