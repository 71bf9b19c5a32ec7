#include "export/lines/line_batch.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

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
  payloads_.append({reinterpret_cast<const char*>(record.payload.data()), record.payload.size()});
  const std::size_t missing = payload_size - record.payload.size();
  payloads_.end_at(std::fill_n(payloads_.room(missing), missing, '\0'));
  bytes_ += sizeof(Line) + printer.fixed_text_size() + bytes_per_payload_byte * payload_size;
}

void LineBatch::print() {
  const auto* payloads = reinterpret_cast<const std::uint8_t*>(payloads_.view().data());
  text_.clear();
  for (LinesOfOutput& output : outputs_) {
    for (std::size_t i = output.first; i != no_line; i = lines_[i].next_of_output) {
      const Line& line = lines_[i];
      line.printer->print(text_, line, {payloads + line.payload_start, line.payload_size},
                          scratch_);
    }
    output.text_end = text_.size();
  }
  // The views are taken last, as the text moves when it grows.
  parts_.clear();
  for (std::size_t output = 0, start = 0; output < outputs_.size(); ++output) {
    const std::size_t end = outputs_[output].text_end;
    if (end > start) parts_.push_back({output, text_.view().substr(start, end - start)});
    start = end;
  }
  lines_.clear();
  payloads_.clear();
  outputs_.clear();
  bytes_ = 0;
}

}  // namespace mavloom::exports
