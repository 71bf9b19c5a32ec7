#pragma once

#include <functional>
#include <thread>

#include "mavloom/base/time.hpp"

namespace mavloom::os {

/// The numbers of SIGINT, SIGTERM and SIGHUP, for `node::EventLoop::on_signal`.
extern const int interrupt_signal;
extern const int terminate_signal;
extern const int hang_up_signal;

/// From this call on, the first SIGINT or SIGTERM only makes `is_stop_requested` true. The same
/// signal again ends the process, so that a user can still stop a write that is stuck.
void catch_stop_requests();
bool is_stop_requested();

/// From this call on, writing to a pipe that nobody reads fails, and does not end the process.
void ignore_broken_pipes();

/// Sleeps for `duration`, or until the process handles a signal on this thread.
void sleep_until_signal(Duration duration);

/// Starts a thread that never handles a signal, so that signals reach the program's own threads.
/// Its writes fail where they would raise SIGPIPE or SIGXFSZ. Throws as `std::thread` does.
std::thread start_thread_without_signals(std::function<void()> work);

}  // namespace mavloom::os
