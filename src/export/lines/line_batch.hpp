#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "export/lines/line_printer.hpp"
#include "export/text/text_buffer.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::exports {

/// Copies of some records, which another thread can turn into lines while the log is read on. Each
/// line is for one output, such as a table. Outputs are numbered from 0.
class LineBatch {
 public:
  /// The lines of one output, in the order in which they were added.
  struct Part {
    std::size_t output;
    std::string_view text;
  };

  /// `printer` must live until `print` has returned.
  void add(const log::Record& record, const std::optional<log::SessionStamp>& stamp,
           const LinePrinter& printer, std::size_t output);

  /// About how much memory the records and their lines take.
  std::size_t bytes() const { return bytes_; }

  /// Turns the records into parts, and forgets them.
  void print();

  /// What the last `print` made.
  std::span<const Part> parts() const { return parts_; }

 private:
  static constexpr std::size_t no_line = SIZE_MAX;

  struct Line : LineHead {
    using LineHead::LineHead;

    const LinePrinter* printer = nullptr;
    std::size_t payload_start = 0;
    std::size_t payload_size = 0;
    std::size_t next_of_output = no_line;
  };

  struct LinesOfOutput {
    std::size_t first = no_line;
    std::size_t last = no_line;
    std::size_t text_end = 0;
  };

  std::vector<Line> lines_;
  TextBuffer payloads_;
  std::vector<LinesOfOutput> outputs_;
  std::size_t bytes_ = 0;

  PrintScratch scratch_;
  TextBuffer text_;
  std::vector<Part> parts_;
};

}  // namespace mavloom::exports
