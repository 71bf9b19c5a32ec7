#include "mavloom/os/parallel.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

namespace mavloom::os {
namespace {

TEST(Parallel, EachIndexIsDoneOnce) {
  std::vector<std::atomic<int>> calls(1000);
  for_each_index(calls.size(), 4, [&](std::size_t index) { ++calls[index]; });
  for (const auto& count : calls) ASSERT_EQ(count, 1);
}

TEST(Parallel, OneThreadIsTheCallersOwn) {
  std::vector<std::thread::id> threads;
  for_each_index(3, 1, [&](std::size_t) { threads.push_back(std::this_thread::get_id()); });
  EXPECT_EQ(threads, std::vector(3, std::this_thread::get_id()));
}

TEST(Parallel, WhatAnotherThreadThrowsReachesTheCaller) {
  std::latch both_began(2);
  const auto work = [&, caller = std::this_thread::get_id()](std::size_t) {
    both_began.arrive_and_wait();
    if (std::this_thread::get_id() != caller) throw std::length_error("too long");
  };
  EXPECT_THROW(for_each_index(2, 2, work), std::length_error);
}

}  // namespace
}  // namespace mavloom::os
