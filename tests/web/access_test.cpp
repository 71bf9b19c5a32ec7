#include "mavloom/web/access.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"

namespace mavloom::web {
namespace {

HttpStatus verdict(const AccessPolicy& policy, const Credentials& credentials) {
  return policy.refuse(credentials).value_or(Response{}).status;
}

TEST(ListenAddress, IsLoopbackUnlessAHostIsNamed) {
  const std::vector<std::tuple<std::string, std::string, int>> cases{
      {"8080", "127.0.0.1", 8080},
      {"0", "127.0.0.1", 0},
      {"0.0.0.0:80", "0.0.0.0", 80},
      {"[::1]:65535", "::1", 65535},
      {"localhost:1", "localhost", 1}};
  for (const auto& [text, host, port] : cases) {
    const auto address = parse_listen_address(text);
    ASSERT_TRUE(address) << text;
    EXPECT_EQ(address->host, host);
    EXPECT_EQ(address->port, port);
  }
  for (const char* bad :
       {"", ":80", "host", "host:", "65536", "-1", "::1:80", "[::1]", "[::1:80"}) {
    EXPECT_FALSE(parse_listen_address(bad)) << bad;
  }
}

TEST(Access, AnswersOnlyToItsOwnNames) {
  const AccessPolicy policy{.names = {"drone.local"}};
  for (const char* host : {"localhost", "LOCALHOST:81", "127.0.0.1:8080", "[::1]:8080", "[::1]",
                           "192.168.1.5", "Drone.local:80"}) {
    EXPECT_EQ(verdict(policy, {.host = host}), HttpStatus::ok) << host;
  }
  for (const char* host : {"", "other.example", "localhost.other.example", "[::1",
                           "127.0.0.1.other.example:80", "[::1].other.example"}) {
    EXPECT_EQ(verdict(policy, {.host = host}), HttpStatus::forbidden) << host;
  }
}

TEST(Access, RefusesPagesOfOtherOrigins) {
  for (const char* origin : {"http://localhost:80", "https://localhost:80"}) {
    EXPECT_EQ(verdict({}, {.host = "localhost:80", .origin = origin}), HttpStatus::ok) << origin;
  }
  for (const char* origin : {"", "null", "http://localhost:81", "http://localhost:800",
                             "http://other.example", "file://"}) {
    EXPECT_EQ(verdict({}, {.host = "localhost:80", .origin = origin}), HttpStatus::forbidden)
        << origin;
  }
}

TEST(Access, TakesTheTokenFromHeaderOrQuery) {
  const AccessPolicy policy{.token = "secret"};
  EXPECT_EQ(verdict(policy, {.host = "localhost", .authorization = "bearer secret"}),
            HttpStatus::ok);
  EXPECT_EQ(verdict(policy, {.host = "localhost", .query_token = "secret"}), HttpStatus::ok);
  for (const char* wrong : {"", "secre", "secrets", "Secret", "Bearer ", "Basic secret"}) {
    EXPECT_EQ(verdict(policy, {.host = "localhost", .authorization = wrong, .query_token = wrong}),
              HttpStatus::unauthorized)
        << wrong;
  }
}

TEST(Token, IsNewEachTime) {
  EXPECT_THAT(random_token().value(), testing::MatchesRegex("[0-9a-f]{32}"));
  EXPECT_NE(random_token().value(), random_token().value());
}

TEST(Token, IsReadAsEditorsSaveIt) {
  const test::TempFolder folder;
  const std::string token = "0123456789abcdef";
  for (const std::string& saved : {token, token + "\n", "\xef\xbb\xbf " + token + "\r\n\r\n"}) {
    EXPECT_EQ(read_token(folder.write("token", saved)).value(), token);
  }
  for (const char* bad : {"", "short", "0123456789\n0123456789"}) {
    EXPECT_THAT(read_token(folder.write("token", bad)).error().message,
                testing::HasSubstr("16 to 256"));
  }
}

TEST(Token, InPlaceOfItsFileIsNotQuoted) {
  EXPECT_THAT(read_token("0123456789abcdef").error().message,
              testing::AllOf(testing::HasSubstr("not the token itself"),
                             testing::Not(testing::HasSubstr("0123"))));
  EXPECT_THAT(read_token("missing/0123456789").error().message, testing::HasSubstr("missing/"));
}

TEST(Target, IsDecoded) {
  const auto request = parse_target("/a%20b+c?x=1%262+3&flag&&y=");
  ASSERT_TRUE(request);
  EXPECT_EQ(request->path, "/a b+c");
  EXPECT_EQ(request->query, (decltype(request->query){{"x", "1&2 3"}, {"flag", ""}, {"y", ""}}));
  for (const char* bad : {"", "*", "/%", "/%4", "/?a=%zz", "/%-1"}) {
    EXPECT_FALSE(parse_target(bad)) << bad;
  }
}

}  // namespace
}  // namespace mavloom::web
