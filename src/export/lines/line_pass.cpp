#include "export/lines/line_pass.hpp"

#include <algorithm>

#include "export/lines/line_batch.hpp"
#include "export/selected_pass.hpp"
#include "export/stop_check.hpp"
#include "mavloom/os/parallel.hpp"
#include "mavloom/os/work_queue.hpp"

namespace mavloom::exports {
namespace {

// One thread reads and writes for all, and cannot keep more than these busy.
constexpr unsigned max_default_threads = 4;
constexpr std::size_t batches_per_thread = 4;

unsigned thread_count(const Batching& batching) {
  return batching.threads > 0 ? batching.threads : std::min(os::core_count(), max_default_threads);
}

// A ring of batches. The caller fills one, while the queue prints those before it.
class BatchRing {
 public:
  // Damage waits in its batch, so that warnings do not run far ahead of the lines.
  struct Batch {
    LineBatch lines;
    std::vector<log::Damage> damage;
  };

  BatchRing(const LinePass& pass, unsigned threads)
      : pass_(&pass), slots_(threads > 1 ? threads * batches_per_thread : 1), queue_(threads) {}

  Batch& filling() { return filling_; }

  bool is_batch_full() const {
    return filling_.lines.bytes() + filling_.damage.size() * sizeof(log::Damage) >
           pass_->batching.batch_bytes;
  }

  // Hands on the batch that was filled, and frees a slot for the next. The batch is copied, because
  // filling memory that another core has read is much slower record by record than in one go.
  Result<> advance() {
    Slot& slot = slots_[pushed_++ % slots_.size()];
    slot.batch = filling_;
    filling_.lines.clear();
    filling_.damage.clear();
    queue_.push([&slot] { slot.batch.lines.print(slot.printed); });
    while (queue_.size() == slots_.size() || queue_.is_oldest_done()) {
      if (Result<> written = write_oldest(); !written) return written;
    }
    return {};
  }

  Result<> finish() {
    Result<> written = advance();
    while (written && queue_.size() > 0) written = write_oldest();
    return written;
  }

 private:
  struct Slot {
    Batch batch;
    PrintedLines printed;
  };

  Result<> write_oldest() {
    const auto& [batch, printed] = slots_[(pushed_ - queue_.size()) % slots_.size()];
    queue_.pop();
    for (const log::Damage& damage : batch.damage) pass_->on_damage(damage);
    for (const PrintedLines::Part& part : printed.parts) {
      if (Result<> written = pass_->sink(part.output, printed.text_of(part)); !written)
        return written;
    }
    // A sink may be slow, so a stop does not wait for the other batches.
    if (is_stop_wanted(pass_->should_stop)) return stopped_while_writing();
    return {};
  }

  const LinePass* pass_;
  Batch filling_;
  std::vector<Slot> slots_;
  std::size_t pushed_ = 0;
  os::WorkQueue queue_;  // It comes last, so that its jobs end before the slots do.
};

}  // namespace

Result<> write_lines(const log::Reader& reader, const LinePass& pass) {
  BatchRing ring(pass, thread_count(pass.batching));
  Result<> planned;
  Result<> written;
  const auto take = [&](const log::Entry& entry) {
    const log::Record& record = entry.record;
    if (entry.kind == log::Entry::Kind::damage && pass.on_damage) {
      ring.filling().damage.push_back(entry.damage);
    } else if (entry.kind == log::Entry::Kind::record && pass.selector.includes(record)) {
      const Result<LinePlan>& plan = pass.plans.of(*record.type);
      if (!plan) {
        planned = fail(plan.error());
      } else if (plan->printer) {
        ring.filling().lines.add(record, pass.stamper.stamp(record), *plan->printer, plan->output);
      }
    }
    if (ring.is_batch_full()) written = ring.advance();
    return written && planned && pass.selector.status();
  };
  Result<> read = read_for_selector(reader, pass.selector, pass.should_stop, pass.batching, take);
  if (written) written = ring.finish();
  for (const Result<>& outcome : {written, planned, pass.selector.status()}) {
    if (!outcome) return outcome;
  }
  return read;
}

}  // namespace mavloom::exports
