#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// The names on the way from a storage's root: none for the root itself. `..` and NUL are refused.
FileResult<std::vector<std::string>> path_steps(std::string_view path);

std::string join_path(std::string_view folder, std::string_view name);

/// Whether a name from a listing, joined to a folder, names something in that folder.
bool is_plain_name(std::string_view name);

/// `path`, with `infix` before its name's ending: "a/b.1.bin" for "a/b.bin" and ".1".
std::string with_infix(std::string_view path, std::string_view infix);

/// Joins sentences into one message, which gives the first 20 and counts the rest.
std::string join_sentences(const std::vector<std::string>& sentences);

/// A failure with the message "cannot VERB PATH: CAUSE".
Completion storage_failure(std::string_view verb, std::string_view path, int error);

Completion too_large(std::string_view path, std::uint64_t max_bytes);

}  // namespace mavloom::service
