#pragma once

#include <span>
#include <string>
#include <string_view>

#include "generator/cpp_writer.hpp"

namespace mavloom::generator {

/// Leaves a file alone if it has this content already, so that nothing is rebuilt for it.
Result<> update_file(const std::string& path, std::string_view content);

/// Updates `files` below `root`, and removes the generated files below `root/owned_folder` that
/// are no longer among them.
Result<> update_files(const std::string& root, const CppFiles& files,
                      const std::string& owned_folder);

/// A Makefile rule that makes `target` depend on `inputs`.
std::string dependency_rule(const std::string& target, std::span<const std::string> inputs);

}  // namespace mavloom::generator
