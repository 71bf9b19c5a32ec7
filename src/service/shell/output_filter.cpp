#include "mavloom/service/shell/output_filter.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"

namespace mavloom::service {

std::string ShellOutputFilter::filter(std::string_view bytes) {
  waiting_ += bytes;
  std::string shown;
  std::string_view rest = waiting_;
  while (!rest.empty()) {
    const std::size_t taken = take_one(rest, shown);
    if (taken == 0) break;
    rest.remove_prefix(taken);
  }
  waiting_.erase(0, waiting_.size() - rest.size());
  return shown;
}

std::size_t ShellOutputFilter::take_one(std::string_view bytes, std::string& shown) const {
  constexpr std::size_t longest_sequence = 32;
  constexpr std::size_t longest_character = 4;
  const auto is_among = [](char byte, std::string_view set) { return set.find(byte) != set.npos; };
  if (bytes == "\x1b") return 0;
  if (bytes.starts_with("\x1b[")) {
    const std::size_t last = bytes.find_first_not_of("0123456789;?", 2);
    if (last == bytes.npos && bytes.size() < longest_sequence) return 0;
    if (last < longest_sequence && is_among(bytes[last], "ABCDHJKm")) {
      if (is_terminal_ && !is_among('?', bytes.substr(0, last))) shown += bytes.substr(0, last + 1);
      return last + 1;
    }
  }
  if (is_among(bytes[0], "\n\r\t\b")) {
    if (is_terminal_ || is_among(bytes[0], "\n\t")) shown += bytes[0];
    return 1;
  }
  const std::size_t length = base::utf8_length(bytes);
  const auto is_ascii = [](char byte) { return (byte & 0x80) == 0; };
  if (length == 0 && bytes.size() < longest_character && std::ranges::none_of(bytes, is_ascii))
    return 0;
  const std::size_t taken = std::max<std::size_t>(length, 1);
  shown += base::printable(bytes.substr(0, taken));
  return taken;
}

}  // namespace mavloom::service
