#include "mavloom/service/metadata/cache.hpp"

#include <fmt/core.h>

#include "mavloom/autopilot/metadata.hpp"

namespace mavloom::service {

std::string MetadataCache::name_for(std::uint32_t crc) { return fmt::format("{:08x}", crc); }

std::optional<std::string> MetadataCache::find(std::uint32_t crc) const {
  for (const auto& [known, file] : files_) {
    if (known == crc) return file;
  }
  if (!open_store_) return std::nullopt;
  auto file = open_store_(name_for(crc))->load().value_or(std::nullopt);
  if (!file || !autopilot::matches_crc(*file, crc)) return std::nullopt;
  return file;
}

Result<> MetadataCache::keep(std::uint32_t crc, std::string file) {
  Result<> stored;
  if (open_store_)
    open_store_(name_for(crc))->save(file, [&](const Result<>& saved) { stored = saved; });
  if (files_.size() == max_files_in_memory) files_.pop_front();
  files_.emplace_back(crc, std::move(file));
  return stored;
}

}  // namespace mavloom::service
