#include "mavloom/log/wanted_entries.hpp"

#include <cstdint>
#include <vector>

#include "log/batch_pass.hpp"
#include "log/source/source.hpp"

namespace mavloom::log {
namespace {

// Asks the query once for each type.
class WantedTypes {
 public:
  explicit WantedTypes(const EntryQuery& query) : query_(query) {}

  bool has(const RecordType& type) {
    const Answer answer = answers_[type.index];
    return answer != Answer::no && (answer == Answer::yes || ask(type));
  }

 private:
  enum class Answer : std::uint8_t { not_asked, no, yes };

  [[gnu::noinline]] bool ask(const RecordType& type) {
    const bool is_wanted = !query_.is_wanted || query_.is_wanted(type);
    answers_[type.index] = is_wanted ? Answer::yes : Answer::no;
    return is_wanted;
  }

  const EntryQuery& query_;
  std::vector<Answer> answers_ = std::vector<Answer>(TypeStore::max_types);  // By the type's index.
};

}  // namespace

Result<> read_wanted_entries(const Reader& reader, const EntryQuery& query,
                             const std::function<bool(const Entry&)>& take) {
  Source& source = source_of(reader);
  const unsigned threads = query.use_threads ? threads_for(*source.bytes) : 1;
  source.prepare_slow_pass(threads);
  BatchPass pass(source.parse(), *source.bytes, threads);
  WantedTypes wanted(query);
  std::uint64_t next_stop_check = 0;
  const auto goes_on = [&] {
    if (!query.should_stop || pass.given_bytes() < next_stop_check) return true;
    next_stop_check = pass.given_bytes() + ByteSource::default_piece_size;
    return !query.should_stop();
  };
  const auto see_batch = [&](const PlainBatch& batch) {
    if (!goes_on()) return false;
    for (const PlainRecord& plain : batch.records()) {
      if (wanted.has(*plain.type) && !take(batch.entry_of(plain))) return false;
    }
    return true;
  };
  const auto see_entry = [&](const Entry& entry) {
    const bool is_wanted = entry.kind != Entry::Kind::record || wanted.has(*entry.record.type);
    return goes_on() && (!is_wanted || take(entry));
  };
  try {
    pass.read(see_batch, see_entry);
  } catch (const SourceFailed&) {
    return fail(reader.check().error());
  }
  return reader.check();
}

}  // namespace mavloom::log
