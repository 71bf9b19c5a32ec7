#include "export/lines/line_batch.hpp"

#include <algorithm>

namespace mavloom::exports {

void LineBatch::add(const log::Record& record, const std::optional<log::SessionStamp>& stamp,
                    const LinePrinter& printer, std::size_t output) {
  // A byte of payload is held once as it is, and makes about two characters.
  constexpr std::size_t bytes_per_payload_byte = 3;
  const std::size_t payload_size = std::max(record.payload.size(), printer.min_payload_size());
  if (output >= outputs_.size()) outputs_.resize(output + 1);
  LinesOfOutput& lines = outputs_[output];
  (lines.first == no_line ? lines.first : lines_[lines.last].next_of_output) = lines_.size();
  lines.last = lines_.size();
  Line& line = lines_.emplace_back(record, stamp);
  line.printer = &printer;
  line.payload_start = payloads_.size();
  line.payload_size = payload_size;
  payloads_.insert(payloads_.end(), record.payload.begin(), record.payload.end());
  payloads_.resize(line.payload_start + payload_size);
  bytes_ += sizeof(Line) + printer.fixed_text_size() + bytes_per_payload_byte * payload_size;
}

void LineBatch::clear() {
  lines_.clear();
  payloads_.clear();
  outputs_.clear();
  bytes_ = 0;
}

void LineBatch::print(PrintedLines& printed) const {
  auto& [text, parts, scratch] = printed;
  text.clear();
  parts.clear();
  for (std::size_t output = 0; output < outputs_.size(); ++output) {
    const std::size_t start = text.size();
    for (std::size_t i = outputs_[output].first; i != no_line; i = lines_[i].next_of_output) {
      const Line& line = lines_[i];
      line.printer->print(text, line, {payloads_.data() + line.payload_start, line.payload_size},
                          scratch);
    }
    if (text.size() > start) parts.push_back({output, start, text.size() - start});
  }
}

}  // namespace mavloom::exports
