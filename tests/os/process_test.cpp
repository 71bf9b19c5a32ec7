#include "mavloom/os/process.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <csignal>

#include "mavloom/os/input_stream.hpp"
#include "mavloom/os/lock.hpp"
#include "mavloom/os/memory.hpp"
#include "mavloom/os/signals.hpp"
#include "mavloom/os/terminal.hpp"
#include "mavloom/os/wildcards.hpp"
#include "support/files.hpp"

namespace mavloom::os {
namespace {

bool blocks_interrupt() {
  sigset_t mask;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, interrupt_signal) == 1;
}

TEST(Signals, OnlyTheNewThreadBlocksThem) {
  bool is_blocked_there = false;
  start_thread_without_signals([&] { is_blocked_there = blocks_interrupt(); }).join();
  EXPECT_TRUE(is_blocked_there);
  EXPECT_FALSE(blocks_interrupt());
}

TEST(SignalsDeathTest, TheSecondStopRequestEndsTheProcess) {
  const auto ask_twice = [] {
    catch_stop_requests();
    if (is_stop_requested()) return;
    std::raise(terminate_signal);
    if (is_stop_requested()) write_all(StandardStream::error, "the first was caught");
    std::raise(terminate_signal);
  };
  EXPECT_EXIT(ask_twice(), testing::KilledBySignal(SIGTERM), "the first was caught");
}

TEST(Process, TheLimitOnOpenFilesRisesToItsMaximum) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = 100;
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &limit), 0);
  EXPECT_EQ(raise_open_file_limit(), limit.rlim_max);
}

TEST(MachineLock, ExcludesOthersUntilItIsDestroyed) {
  const test::TempFolder temp;
  for (const auto take : {+[](const std::string& path) { return MachineLock::try_folder(path); },
                          +[](const std::string& name) { return MachineLock::try_name(name); }}) {
    auto first = take(temp.path());
    EXPECT_TRUE(first);
    EXPECT_FALSE(take(temp.path()));
    first.reset();
    EXPECT_TRUE(take(temp.path()));
  }
}

TEST(InputStream, TellsAPauseFromTheEnd) {
  const test::TempFolder temp;
  ASSERT_EQ(::mkfifo(temp.path("pipe").c_str(), 0600), 0);
  InputStream input = InputStream::open(temp.path("pipe")).value();
  Descriptor writer(::open(temp.path("pipe").c_str(), O_WRONLY | O_CLOEXEC));
  std::array<std::uint8_t, 8> bytes{};
  EXPECT_FALSE(input.is_regular_file());
  EXPECT_FALSE(input.read_available(bytes)->has_ended);

  ASSERT_EQ(write_all(writer.get(), "abc"), 0);
  EXPECT_FALSE(input.has_hung_up());
  writer = {};
  EXPECT_TRUE(input.has_hung_up());
  EXPECT_EQ(input.read_available(bytes)->bytes, 3U);
  EXPECT_TRUE(input.read_available(bytes)->has_ended);
}

TEST(InputWaiter, AWakeThatCameFirstEndsTheWait) {
  const InputWaiter waiter;
  waiter.wake();
  const Instant start = std::chrono::steady_clock::now();
  EXPECT_TRUE(waiter.wait(std::chrono::seconds(60), false));
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(30));
}

TEST(Pages, AreZeroedOrRefused) {
  EXPECT_EQ(allocate_pages(5000).get()[4999], 0);
  EXPECT_EQ(allocate_pages(SIZE_MAX / 2), nullptr);
}

TEST(Wildcards, MatchTheWholeTextInAnyCase) {
  EXPECT_TRUE(matches_wildcards("gps*_[0-9]?", "GPS_RAW_2a"));
  EXPECT_FALSE(matches_wildcards("gps", "GPS_RAW"));
}

}  // namespace
}  // namespace mavloom::os
