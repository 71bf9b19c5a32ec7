// Reboots and false boot times in tlogs whose streams are slow or interrupted.

#include <gmock/gmock.h>

#include <cmath>

#include "log/reading.hpp"
#include "mavloom/log/sessions.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::log {
namespace {

class SparseTlog : public testing::Test {
 protected:
  using Spans = std::vector<std::pair<double, double>>;

  // The receiver hears the boot times from `first_s` to `last_s`, beginning at its `received_s`.
  void hear(double received_s, double first_s, double last_s, double step_s = 1) {
    for (int i = 0; first_s + i * step_s <= last_s; ++i) {
      const auto boot_ms = static_cast<std::uint32_t>(std::llround((first_s + i * step_s) * 1e3));
      const std::chrono::microseconds now(std::llround((1.7e9 + received_s + i * step_s) * 1e6));
      // The second frame confirms the receiver's stamp, as other messages would.
      for (const std::uint32_t ms : {boot_ms, 0U}) {
        append_tlog_record(content_,
                           wire::pack({{1, 1}}, msg::Attitude{.time_boot_ms = ms}).frame(),
                           WallTime(now));
      }
    }
  }

  // This checks the sessions, and then begins another log.
  void expect_sessions(const Spans& expected) {
    const Reading log(std::exchange(content_, {}));
    Spans spans;
    for (const BootSession& session : or_throw(read_sessions(log.reader))) {
      EXPECT_EQ(session.follows_reboot, !spans.empty());
      spans.emplace_back(session.begin_s, session.end_s);
      times_.clear();
      for (const Record& record : log.records) {
        if (record.boot_us && session.holds(record.offset))
          times_.push_back(session.time_of(record).seconds);
      }
    }
    EXPECT_EQ(spans, expected);
    if (expected.size() > 1) {
      EXPECT_EQ(log.records.back().epoch + 1, expected.size());
    }
  }

  std::string content_;
  std::vector<double> times_;  // Of the last session's records.
};

TEST_F(SparseTlog, ARebootIsFoundThoughAnOutageFollows) {
  for (const double step_s : {0.25, 1.0, 5.0}) {
    hear(0, 3, 43, step_s);
    hear(44, 3, 4, step_s);
    hear(96, 55, 85, step_s);
    expect_sessions({{3, 43}, {3, 85}});
  }
}

TEST_F(SparseTlog, ARebootIsFoundThoughTheNewBootSoonOutlastsTheOld) {
  for (const double step_s : {0.25, 1.0, 5.0}) {
    hear(0, 2, 17, step_s);
    hear(18, 2, 82, step_s);
    expect_sessions({{2, 17}, {2, 82}});
  }
}

TEST_F(SparseTlog, ARebootIsFoundThoughLittleWasHeardBeforeIt) {
  hear(0, 500, 501);
  hear(5, 3, 30);
  expect_sessions({{500, 501}, {3, 30}});

  hear(0, 1, 2);
  hear(60, 61, 62);
  hear(65, 3, 30);
  expect_sessions({{1, 62}, {3, 30}});
}

TEST_F(SparseTlog, AWrapOfTheMillisecondsIsNoReboot) {
  hear(0, 4280, 4290);
  hear(14, 3, 30);
  expect_sessions({{4280, 4290}, {3, 30}});

  hear(0, 4'294'960, 4'294'967);
  hear(8, 4'294'968, 4'294'999);
  expect_sessions({{4'294'960, 4'294'999}});
  EXPECT_NEAR(times_.at(10), 4'294'970, 1e-6);
}

TEST_F(SparseTlog, FalseTimesInTheMiddleMoveNoRecord) {
  for (const double shift_s : {7.0, 5000.0, -15.0}) {
    for (const int count : {1, 2, 5}) {
      SCOPED_TRACE(testing::Message() << count << " by " << shift_s);
      hear(0, 3, 32);
      hear(30, 33 + shift_s, 32 + count + shift_s);
      hear(30 + count, 33 + count, 80);
      expect_sessions({{3, 80}});
      for (std::size_t i = 0; i < times_.size(); ++i) EXPECT_EQ(times_[i], 3.0 + i);
    }
  }
}

TEST_F(SparseTlog, FalseTimesAtTheStartAreNoSession) {
  for (const int count : {1, 2, 3}) {
    hear(0, 5003, 5002 + count);
    hear(count, 3 + count, 80);
    expect_sessions({{3, 80}});
  }
}

TEST_F(SparseTlog, AFalseTimeBesideARebootLengthensNoSession) {
  hear(0, 3, 42);
  hear(40, 5043, 5043);
  hear(44, 3, 30);
  expect_sessions({{3, 42}, {3, 30}});
}

}  // namespace
}  // namespace mavloom::log
