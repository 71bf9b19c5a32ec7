#include "bindings/logs/pass.hpp"

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <string>

#include "bindings/without_gil.hpp"

namespace mavloom::python {
namespace {

constexpr std::chrono::milliseconds pass_signal_interval{50};

// Only the main thread runs signal handlers, and only it may always take the GIL back.
bool is_python_main_thread() {
  const nanobind::object thread = nanobind::module_::import_("threading").attr("main_thread")();
  return nanobind::cast<unsigned long>(thread.attr("ident")) == PyThread_get_thread_ident();
}

class SignalWatch {
 public:
  SignalWatch() : outer_(std::exchange(current_, is_python_main_thread() ? this : nullptr)) {}
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch() { current_ = outer_; }

  static bool is_thread_interrupted() { return current_ != nullptr && current_->poll(); }

  void raise_if_interrupted() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  using Steady = std::chrono::steady_clock;

  bool poll() {
    if (!raised_ && Steady::now() - polled_at_ >= pass_signal_interval) {
      const nanobind::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) raised_ = std::make_exception_ptr(nanobind::python_error());
      polled_at_ = Steady::now();
    }
    return static_cast<bool>(raised_);
  }

  static inline thread_local SignalWatch* current_ = nullptr;
  SignalWatch* outer_;  // A signal's handler may itself read a log.
  Steady::time_point polled_at_ = Steady::now();
  std::exception_ptr raised_;
};

// It does not pass on `in_memory`, as bytes that are read in place could not be interrupted.
class InterruptibleSource final : public log::ByteSource {
 public:
  explicit InterruptibleSource(std::shared_ptr<ByteSource> bytes) : bytes_(std::move(bytes)) {}

  std::string name() const override { return bytes_->name(); }
  std::uint64_t size() const override { return bytes_->size(); }
  std::size_t piece_size() const override { return bytes_->piece_size(); }
  const log::Packing* packing() const override { return bytes_->packing(); }
  std::string known_sha256() const override { return bytes_->known_sha256(); }

 private:
  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override {
    if (SignalWatch::is_thread_interrupted())
      return fail(ErrorCode::cancelled, "reading it was interrupted");
    return without_name(bytes_->read(offset, out));
  }

  Result<> find_change() override { return without_name(bytes_->check()); }

  // The base class names the log, which the inner source has done already.
  Result<> without_name(Result<> result) const {
    if (result) return result;
    const std::string start = "cannot read " + name() + ": ";
    if (result.error().message.starts_with(start)) result.error().message.erase(0, start.size());
    return result;
  }

  std::shared_ptr<ByteSource> bytes_;
};

}  // namespace

void run_interruptibly(const std::function<void()>& work) {
  SignalWatch watch;
  try {
    const WithoutGil released;
    work();
  } catch (...) {
    watch.raise_if_interrupted();
    throw;
  }
  watch.raise_if_interrupted();
}

std::shared_ptr<log::ByteSource> interruptible(std::shared_ptr<log::ByteSource> bytes) {
  return std::make_shared<InterruptibleSource>(std::move(bytes));
}

}  // namespace mavloom::python
