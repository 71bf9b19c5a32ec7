#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "mavloom/service/store.hpp"

namespace mavloom::service {

/// Metadata files by their checksum, so that each crosses a link once. Every file is checked as it
/// is found, so a store that is damaged or cannot be written costs only another fetch.
class MetadataCache {
 public:
  static constexpr std::size_t max_files_in_memory = 8;

  /// Gives the store of one file. It is destroyed straight after its `load` or `save`.
  using OpenStore = std::function<std::unique_ptr<Store>(const std::string& name)>;

  /// Without stores, files are kept in memory only.
  explicit MetadataCache(OpenStore open_store = {}) : open_store_(std::move(open_store)) {}

  /// The checksum as eight hexadecimal digits.
  static std::string name_for(std::uint32_t crc);

  std::optional<std::string> find(std::uint32_t crc) const;

  /// Adds a file to the cache. `file` must be as it was served, and match `crc`. If its store
  /// fails, it is kept in memory only.
  Result<> keep(std::uint32_t crc, std::string file);

 private:
  OpenStore open_store_;
  std::deque<std::pair<std::uint32_t, std::string>> files_;
};

}  // namespace mavloom::service
