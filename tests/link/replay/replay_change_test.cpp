#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>

#include "link/virtual_loop.hpp"
#include "support/files.hpp"
#include "support/probe.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::link {
namespace {

using namespace std::chrono_literals;

std::string heartbeats_of_system(std::uint8_t system, int count) {
  test::TlogBuilder log;
  for (int i = 0; i < count; ++i) log.add({.system = system});
  return {log.bytes.begin(), log.bytes.end()};
}

class ReplayOfAChangingLog : public testing::Test {
 protected:
  ReplayOfAChangingLog() { loop.run_for(1s); }

  void play_to_the_end() {
    EXPECT_TRUE(loop.run_until([&] { return probe.is(State::finished); }, 1h));
    constexpr std::size_t system_offset = 5;
    for (const auto& piece : probe.pieces) ASSERT_EQ(piece.bytes.at(system_offset), 1);
  }

  void expect_an_early_end_with_the_error() {
    play_to_the_end();
    EXPECT_LT(probe.pieces.size(), 20);
    ASSERT_EQ(probe.changes.size(), 3);
    EXPECT_EQ(probe.changes[1].state, State::down);
    EXPECT_THAT(probe.changes[1].detail, testing::HasSubstr("flight.tlog: it has changed"));
  }

  static constexpr int recorded = 100;
  test::TempFolder folder;
  std::string path = folder.write("flight.tlog", heartbeats_of_system(1, recorded));
  VirtualLoop loop;
  test::Probe probe{
      loop, {.scheme = Scheme::file, .address = path, .speed = 1.0}, wire::builtin_messages()};
};

TEST_F(ReplayOfAChangingLog, EndsWithAnErrorIfALargerOneIsCopiedOverIt) {
  std::ofstream(path, std::ios::binary) << heartbeats_of_system(2, 2 * recorded);
  expect_an_early_end_with_the_error();
}

TEST_F(ReplayOfAChangingLog, EndsWithAnErrorIfItIsEmptied) {
  std::filesystem::resize_file(path, 0);
  expect_an_early_end_with_the_error();
}

TEST_F(ReplayOfAChangingLog, GoesOnIfItGrowsAndIsDeleted) {
  std::ofstream(path, std::ios::binary | std::ios::app) << heartbeats_of_system(2, recorded);
  std::filesystem::remove(path);
  play_to_the_end();
  EXPECT_EQ(probe.pieces.size(), recorded);
  EXPECT_EQ(probe.changes.size(), 2);
}

}  // namespace
}  // namespace mavloom::link
