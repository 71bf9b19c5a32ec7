#include "mavloom/log/wanted_entries.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "log/batch_pass.hpp"
#include "log/source/source.hpp"

namespace mavloom::log {

Result<> read_wanted_entries(const Reader& reader, const EntryQuery& query,
                             const std::function<bool(const Entry&)>& take) {
  Source& source = source_of(reader);
  source.prepare_slow_pass();
  BatchPass pass(source.parse(), *source.bytes, query.use_threads ? threads_for(*source.bytes) : 1);

  std::vector<std::optional<bool>> answers;  // By the type's index.
  const auto wants = [&](const RecordType& type) {
    if (type.index >= answers.size()) answers.resize(type.index + 1);
    std::optional<bool>& answer = answers[type.index];
    if (!answer) answer = !query.is_wanted || query.is_wanted(type);
    return *answer;
  };
  std::uint64_t next_stop_check = 0;
  const auto goes_on = [&] {
    if (!query.should_stop || pass.given_bytes() < next_stop_check) return true;
    next_stop_check = pass.given_bytes() + ByteSource::default_piece_size;
    return !query.should_stop();
  };
  const auto see_batch = [&](const PlainBatch& batch) {
    return goes_on() && std::ranges::all_of(batch.records(), [&](const PlainRecord& plain) {
             return !wants(*plain.type) || take(batch.entry_of(plain));
           });
  };
  const auto see_entry = [&](const Entry& entry) {
    const bool is_wanted = entry.kind != Entry::Kind::record || wants(*entry.record.type);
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
