#pragma once

#include <string>
#include <vector>

#include "mavloom/base/archive.hpp"

namespace mavloom::test {

/// Packs files as the ending says: ".zip", ".7z", ".tar", ".tar.gz" and so on. A name that ends in
/// a slash is a folder. `options` are libarchive's, such as "zip:encryption=aes256".
std::string pack(const std::string& ending, const std::vector<base::UnpackedFile>& files,
                 const std::string& options = "");

/// Packs one file. The ending may also be ".gz", ".xz", ".bz2", ".zst" or ".lz4".
std::string pack(const std::string& ending, const std::string& content);

}  // namespace mavloom::test
