#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>

#include "support/files.hpp"
#include "support/pty.hpp"
#include "support/sockets.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Picture = testing::Matcher<const std::string&>;

constexpr std::size_t screen_rows = 50;
constexpr std::size_t screen_columns = 160;

// What a VT100 shows when `output`, which begins by clearing it, has drawn the last line. Later
// updates scroll and patch it in ways that are not followed here.
std::string picture_after(std::string_view output) {
  std::vector<std::string> lines(screen_rows, std::string(screen_columns, ' '));
  std::size_t row = 0;
  std::size_t column = 0;
  const auto is_complete = [&] { return lines.back().find("quit") != std::string::npos; };
  for (std::size_t at = 0; at < output.size() && !is_complete(); ++at) {
    if (output.substr(at, 2) == "\x1b[") {
      const std::size_t end =
          std::min(output.find_first_not_of("0123456789;?", at + 2), output.size() - 1);
      std::size_t first = 1;
      std::size_t second = 1;
      // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): an absent number is 1.
      std::sscanf(std::string(output.substr(at + 2, end - at - 2)).c_str(), "%zu;%zu", &first,
                  &second);
      if (output[end] == 'H') std::tie(row, column) = std::pair(first - 1, second - 1);
      if (output[end] == 'A') row -= first;
      if (output[end] == 'B') row += first;
      if (output[end] == 'C') column += first;
      if (output[end] == 'D') column -= first;
      at = end;
    } else if (output[at] == '\r') {
      column = 0;
    } else if (output[at] == '\n') {
      ++row;
    } else if (output[at] == '\b') {
      --column;
    } else if (output[at] >= ' ' && row < screen_rows && column < screen_columns) {
      lines[row][column++] = output[at];
    }
  }
  std::string picture;
  for (const std::string& line : lines) picture += line + '\n';
  return is_complete() ? picture : "";
}

// `inspect` on a terminal whose keyboard and screen the test holds.
class OnScreen {
 public:
  explicit OnScreen(std::vector<std::string> words) {
    const winsize size{screen_rows, screen_columns, 0, 0};
    ioctl(terminal.descriptor(), TIOCSWINSZ, &size);
    words.insert(words.begin(), {build_path("mavloom"), "inspect"});
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    std::string kind = "TERM=vt100";
    std::array<char*, 2> environment{kind.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int number : {0, 1, 2}) {
      posix_spawn_file_actions_adddup2(&actions, terminal.device_descriptor(), number);
    }
    EXPECT_EQ(
        posix_spawn(&pid_, arguments[0], &actions, nullptr, arguments.data(), environment.data()),
        0);
    posix_spawn_file_actions_destroy(&actions);
  }
  OnScreen(const OnScreen&) = delete;
  OnScreen& operator=(const OnScreen&) = delete;
  ~OnScreen() {
    if (pid_ > 0) kill(pid_, SIGKILL);
    if (pid_ > 0) waitpid(pid_, nullptr, 0);
  }

  /// Types `keys`, and has the screen drawn anew until it matches or the test's patience ends.
  std::string await(std::string_view keys, const Picture& wanted) {
    terminal.send(keys);
    const auto end = std::chrono::steady_clock::now() + patience;
    std::string picture;
    while (std::chrono::steady_clock::now() < end) {
      terminal.send("\x0c");
      for (std::string more = "."; !more.empty(); output += more)
        more = terminal.receive_some(Wait(50));
      const std::size_t cleared = output.rfind("\x1b[H\x1b[J");
      if (cleared != std::string::npos) picture = picture_after(output.substr(cleared));
      if (!picture.empty() && wanted.Matches(picture)) return picture;
    }
    EXPECT_THAT(picture, wanted);
    return picture;
  }

  int quit(std::string_view key) {
    terminal.send(key);
    int status = -1;
    while (waitpid(pid_, &status, WNOHANG) == 0) output += terminal.receive_some(Wait(20));
    pid_ = -1;
    return status;
  }

  Pty terminal;
  std::string output;

 private:
  pid_t pid_ = -1;
};

TEST(InspectScreen, ShowsAReplayedFlightAndKeepsItsTextsText) {
  SKIP_WITHOUT_SHARED();
  TlogBuilder log;
  log.bytes = read_bytes(shared_path("corpus/tlog/mavproxy-2022-px4-plane-sik.tlog"));
  log.time_us = 0;
  for (int i = 0; i < 8; ++i) log.time_us = log.time_us << 8U | log.bytes[i];
  log.time_us += 53'000'000;
  log.add(raw_status_text("<b>\x1b]0;owned\x07\x1b[31mred"));
  const TempFolder folder;
  OnScreen inspect({"file:" + folder.write("a.tlog", log.bytes) + "?speed=max"});

  const std::string first = inspect.await("", HasSubstr("owned"));
  EXPECT_THAT(first, ContainsRegex("1/1 +ATTITUDE +7[0-9][0-9] "));
  EXPECT_THAT(first, HasSubstr("Radio  RSSI 235 (remote 235), noise 85 (remote 81)"));

  inspect.await("ss", ContainsRegex("by count *\nSOURCE[^\n]*\n1/1 +PARAM_VALUE +948"));
  inspect.await("r", Not(ContainsRegex("FIELDS *\n1/1 +PARAM_VALUE")));
  inspect.await("/statust\r", testing::AllOf(HasSubstr("STATUSTEXT"), Not(HasSubstr("ATTITUDE"))));
  EXPECT_THAT(inspect.await("\r", HasSubstr("STATUSTEXT from 1/1")),
              ContainsRegex(R"(text +<b>\\x1[bB]\]0;owned\\x07\\x1[bB]\[31mred)"));
  inspect.await("d", HasSubstr("Verdict"));
  EXPECT_EQ(inspect.quit("q"), 0);
  EXPECT_THAT(inspect.output, Not(HasSubstr("\x1b]")));
  EXPECT_THAT(inspect.output, Not(HasSubstr("\x1b[31m")));
}

TEST(InspectScreen, SelectsRowsAndSwitchesLinks) {
  const TempFolder folder;
  TlogBuilder first;
  TlogBuilder second;
  first.add().add(raw_status_text("hello"));
  second.add({.system = 2});
  OnScreen inspect({"file:" + folder.write("a.tlog", first.bytes) + "?name=one",
                    "file:" + folder.write("b.tlog", second.bytes) + "?name=two"});
  inspect.await("", testing::AllOf(HasSubstr("link 1 of 2: one"), HasSubstr("hello")));
  inspect.await("\r", ContainsRegex("type +QUADROTOR"));
  inspect.await("\r\x1bOB\r", ContainsRegex("text +hello"));
  EXPECT_THAT(inspect.await("\t", ContainsRegex("2/1 +HEARTBEAT")), Not(HasSubstr("1/1")));
  EXPECT_EQ(inspect.quit("\x03"), 0);
}

TEST(InspectScreen, NeitherAPauseNorAStalledTerminalStopsTheHeartbeat) {
  const UdpSocket vehicle;
  OnScreen inspect({"udpout:127.0.0.1:" + std::to_string(vehicle.port())});
  const auto await_next_heartbeat = [&] {
    while (vehicle.receive_datagram(no_wait)) continue;
    return vehicle.receive_datagram();
  };
  const std::uint16_t port = await_next_heartbeat().value().port;
  inspect.await("", HasSubstr("not a ground station's"));

  inspect.await("p", HasSubstr("PAUSED"));
  vehicle.send_to(port, RawFrame{}.bytes());
  EXPECT_TRUE(await_next_heartbeat());
  EXPECT_THAT(inspect.await("", HasSubstr("PAUSED")), Not(HasSubstr("HEARTBEAT")));
  inspect.await("p", testing::AllOf(HasSubstr("HEARTBEAT"), HasSubstr("Link   in - B/s")));

  ASSERT_EQ(tcflow(inspect.terminal.device_descriptor(), TCOOFF), 0);
  inspect.terminal.send("\x0c");
  EXPECT_TRUE(await_next_heartbeat() && await_next_heartbeat());
  tcflow(inspect.terminal.device_descriptor(), TCOON);
  EXPECT_EQ(inspect.quit("q"), 0);
}

}  // namespace
}  // namespace mavloom::test
