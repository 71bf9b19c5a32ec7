#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::service {

inline constexpr std::size_t max_text_file_bytes = std::size_t{32} << 20U;
inline constexpr std::size_t max_text_rows = 200'000;
inline constexpr std::size_t max_title_rows = 10;

struct TextRow {
  std::size_t line = 0;
  std::vector<std::string> cells;  ///< Never empty.
};

/// Rewrites what one format has besides the common syntax, before a line is split into cells.
using LineRewriter = void (*)(std::string& line);

/// The rows of a table as stations write it and as spreadsheets save it again. Cells are separated
/// by commas, semicolons or blanks, and may be quoted. Comments and empty rows are left out, and
/// decimal commas become points. `name` is for messages.
Result<std::vector<TextRow>> read_rows(std::string_view bytes, std::string_view name,
                                       LineRewriter rewrite = nullptr);

/// A decimal or hexadecimal number, NaN or an infinity.
std::optional<double> parse_real(std::string_view text);

/// The shortest text that reads back as the same number.
std::string real_text(float value);
std::string real_text(double value);

tl::unexpected<Error> fail_at(std::string_view name, std::size_t line, std::string_view cause);

/// Quoted, and cut if it is long.
std::string in_quotes(std::string_view text);

}  // namespace mavloom::service
