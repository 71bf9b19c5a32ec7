#include "mavloom/os/work_queue.hpp"

#include <gtest/gtest.h>

#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

namespace mavloom::os {
namespace {

TEST(WorkQueue, HasRunEachJobOnceWhenItIsPopped) {
  for (const unsigned threads : {1U, 2U, 5U}) {
    std::vector<int> runs(100);
    WorkQueue queue(threads);
    for (int& count : runs) queue.push([&count] { ++count; });
    EXPECT_EQ(queue.size(), runs.size());
    for (const int& count : runs) {
      queue.pop();
      EXPECT_EQ(count, 1);
    }
    EXPECT_EQ(queue.size(), 0U);
    EXPECT_FALSE(queue.is_oldest_done());
  }
}

TEST(WorkQueue, RunsALaterJobWhileTheOldestWaits) {
  std::promise<void> second_has_run;
  WorkQueue queue(2);
  queue.push([&] { second_has_run.get_future().wait(); });
  EXPECT_FALSE(queue.is_oldest_done());
  queue.push([&] { second_has_run.set_value(); });
  queue.pop();
  queue.pop();
}

TEST(WorkQueue, RunsASingleJobOnTheCallersThread) {
  std::thread::id runner;
  WorkQueue queue(4);
  queue.push([&] { runner = std::this_thread::get_id(); });
  queue.pop();
  EXPECT_EQ(runner, std::this_thread::get_id());
}

TEST(WorkQueue, ThrowsWhatAJobThrewInItsTurn) {
  WorkQueue queue(2);
  queue.push([] {});
  queue.push([] { throw std::length_error("second"); });
  EXPECT_NO_THROW(queue.pop());
  EXPECT_THROW(queue.pop(), std::length_error);
}

TEST(WorkQueue, DropsJobsThatHaveNotBegunWhenItIsDestroyed) {
  bool has_run = false;
  WorkQueue(1).push([&] { has_run = true; });
  EXPECT_FALSE(has_run);
}

}  // namespace
}  // namespace mavloom::os
