#include "mavloom/analysis/batch.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

#include "mavloom/os/parallel.hpp"

// Each job takes the next log, analyses it, and leaves the result in a queue. The job that leaves
// the oldest result hands it to the sink, with all that follow it without a hole. A job waits if it
// is too far ahead of the sink. It then waits only for a job that is running, so the batch also
// ends if the system runs the jobs one after another.

namespace mavloom::analysis {
namespace {

constexpr std::size_t max_waiting_results_per_job = 16;

class BatchQueue {
 public:
  BatchQueue(const std::vector<std::string>& paths, const BatchSink& sink, unsigned jobs)
      : paths_(paths), sink_(sink), max_ahead_(max_waiting_results_per_job * jobs) {}

  // The index of the next log to analyse. It is empty when there is no more to do.
  std::optional<std::size_t> next() {
    std::unique_lock lock(mutex_);
    const auto has_ended = [&] { return is_stopped_ || begun_ == paths_.size(); };
    changed_.wait(lock, [&] { return has_ended() || begun_ < counts_.delivered + max_ahead_; });
    return has_ended() ? std::nullopt : std::optional(begun_++);
  }

  // `delivered` advances only after the sink returns, and by then its result has left `waiting_`.
  // So no other job finds a result to deliver meanwhile, and the sink is never called twice at
  // once.
  void finish(std::size_t index, Result<std::string> result) {
    std::unique_lock lock(mutex_);
    waiting_.emplace(index, std::move(result));
    while (!is_stopped_) {
      const auto oldest = waiting_.extract(counts_.delivered);
      if (!oldest) return;
      lock.unlock();
      const bool goes_on = sink_(paths_[oldest.key()], oldest.mapped());
      lock.lock();
      ++counts_.delivered;
      if (!oldest.mapped()) ++counts_.failed;
      if (!goes_on) is_stopped_ = true;
      changed_.notify_all();
    }
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
    changed_.notify_all();
  }

  // Call this only when every job has ended.
  BatchCounts counts() const { return counts_; }

 private:
  const std::vector<std::string>& paths_;
  const BatchSink& sink_;
  std::size_t max_ahead_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::size_t, Result<std::string>> waiting_;
  std::size_t begun_ = 0;
  bool is_stopped_ = false;
  BatchCounts counts_;
};

Result<std::string> analyze_and_render(const std::string& path, const BatchOptions& options) {
  try {
    return analyze_file(path, options.files).map([&](const Report& report) {
      return options.render ? options.render(report) : to_json(report);
    });
  } catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory,
                path + ": there is not enough memory" + options.memory_hint);
  }
}

}  // namespace

BatchCounts analyze_batch(const std::vector<std::string>& paths, const BatchSink& sink,
                          const BatchOptions& options) {
  const unsigned jobs = options.jobs > 0 ? options.jobs : os::core_count();
  BatchOptions each = options;
  // One log gets threads of its own only if there are too few logs to keep the jobs busy.
  if (paths.size() >= jobs) each.files.analysis.use_threads = false;

  BatchQueue queue(paths, sink, jobs);
  os::for_each_index(std::min<std::size_t>(jobs, paths.size()), jobs, [&](std::size_t /*job*/) {
    try {
      while (const std::optional<std::size_t> index = queue.next())
        queue.finish(*index, analyze_and_render(paths[*index], each));
    } catch (...) {
      queue.stop();  // The other jobs would wait for this one's result for ever.
      throw;
    }
  });
  return queue.counts();
}

}  // namespace mavloom::analysis
