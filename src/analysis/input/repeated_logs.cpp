#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "mavloom/analysis/several_logs.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::analysis {
namespace {

Result<bool> have_same_bytes(log::ByteSource& one, log::ByteSource& other) {
  if (&one == &other) return true;
  if (one.size() != other.size()) return false;
  std::vector<std::uint8_t> ours;
  std::vector<std::uint8_t> theirs;
  for (std::uint64_t offset = 0; offset < one.size() && ours == theirs; offset += ours.size()) {
    ours.resize(std::min<std::uint64_t>(one.piece_size(), one.size() - offset));
    theirs.resize(ours.size());
    const Result<> read =
        one.read(offset, ours).and_then([&] { return other.read(offset, theirs); });
    if (!read) return fail(read.error());
  }
  return ours == theirs;
}

}  // namespace

Result<std::vector<Input>> without_repeats(std::span<const Input> logs) {
  std::vector<Input> distinct;
  for (const Input& input : logs) {
    Result<bool> is_repeat = false;
    for (const Input& earlier : distinct) {
      is_repeat = have_same_bytes(earlier.reader.source(), input.reader.source());
      if (!is_repeat) return fail(is_repeat.error());
      if (*is_repeat) break;
    }
    if (!*is_repeat) distinct.push_back(input);
  }
  return distinct;
}

}  // namespace mavloom::analysis
