#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "bindings/errors.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::python {

/// Runs `work` without the GIL. If a signal's handler raises meanwhile, as that of Ctrl-C does,
/// each `interruptible` source that `work` reads fails for good, and that exception is raised.
void run_interruptibly(const std::function<void()>& work);

/// The same bytes, as a source that `run_interruptibly` can stop.
std::shared_ptr<log::ByteSource> interruptible(std::shared_ptr<log::ByteSource> bytes);

/// A library call that reads a log.
class Pass {
 public:
  explicit Pass(log::Reader reader) : reader_(std::move(reader)) {}

  /// Returns `work(reader)`, which runs without the GIL and can be interrupted. It raises if the
  /// log could not be read to its end.
  template <class Work>
  auto run(Work work) const {
    std::optional<std::invoke_result_t<Work, const log::Reader&>> result;
    run_interruptibly([&] {
      result.emplace(work(reader_));
      value_of(reader_.check());
    });
    return std::move(*result);
  }

 private:
  log::Reader reader_;
};

}  // namespace mavloom::python
