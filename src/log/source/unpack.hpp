#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/log/byte_source.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::log {

/// How much a file of this size may unpack to.
std::uint64_t unpacking_limit(std::uint64_t packed_size);

bool is_packed(ByteSource& file);

/// The names of the logs in an archive. A file that is only compressed has one, which is empty.
Result<std::vector<std::string>> list_packed_logs(ByteSource& file,
                                                  const wire::MessageTable& messages);

struct UnpackOptions {
  std::string member;                      ///< Without it, an archive must have just one log.
  std::optional<std::uint64_t> max_bytes;  ///< By default, `unpacking_limit`.
};

/// Takes every layer of packing off a log. A source that is not packed is given back.
Result<std::shared_ptr<ByteSource>> unpack_log(const std::shared_ptr<ByteSource>& file,
                                               const wire::MessageTable& messages,
                                               const UnpackOptions& options = {});

}  // namespace mavloom::log
