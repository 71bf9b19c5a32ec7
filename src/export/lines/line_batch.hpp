#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "export/lines/line_printer.hpp"
#include "export/text/text_buffer.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::exports {

/// The text of a batch. Keep one for many batches, so that its memory is used again.
struct PrintedLines {
  /// The lines of one output, in the order in which they were added.
  struct Part {
    std::size_t output;
    std::size_t start;
    std::size_t size;
  };

  std::string_view text_of(const Part& part) const {
    return text.view().substr(part.start, part.size);
  }

  TextBuffer text;
  std::vector<Part> parts;
  PrintScratch scratch;
};

/// Copies of some records, which another thread can turn into lines while the log is read on. Each
/// line is for one output, such as a table. Outputs are numbered from 0.
class LineBatch {
 public:
  /// `printer` must live until `print` has returned.
  void add(const log::Record& record, const std::optional<log::SessionStamp>& stamp,
           const LinePrinter& printer, std::size_t output);

  /// About how much memory the records and their lines take.
  std::size_t bytes() const { return bytes_; }

  void clear();

  /// Replaces what `printed` holds.
  void print(PrintedLines& printed) const;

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
  };

  std::vector<Line> lines_;
  std::vector<std::uint8_t> payloads_;
  std::vector<LinesOfOutput> outputs_;
  std::size_t bytes_ = 0;
};

}  // namespace mavloom::exports
