#include "analysis/input/board_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "mavloom/base/text.hpp"
#include "mavloom/log/header_fields.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::string_view version_message = "AUTOPILOT_VERSION";
constexpr std::size_t digits_per_word = 8;
constexpr std::size_t stm32_id_digits = 3 * digits_per_word;
// PX4's id has 4 digits for the kind of processor, and pads the processor's own id to 32.
constexpr std::size_t px4_id_digits = 36;
constexpr std::size_t px4_kind_digits = 4;
constexpr std::string_view px4_simulator_kind = "1006";

bool is_board_id(std::string_view digits) {
  const auto has_other_than = [&](std::string_view these) {
    return digits.find_first_not_of(these) != std::string_view::npos;
  };
  return !has_other_than("0123456789ABCDEF") && has_other_than("0") && has_other_than("F");
}

std::string if_board_id(std::string digits) { return is_board_id(digits) ? std::move(digits) : ""; }

std::string board_id_of_px4(std::string digits) {
  for (char& digit : digits) {
    if (digit >= 'a' && digit <= 'f') digit = static_cast<char>(digit - 'a' + 'A');
  }
  if (digits.size() == stm32_id_digits) return if_board_id(digits);  // Before version 1.9.
  if (digits.size() != px4_id_digits || digits.starts_with(px4_simulator_kind)) return "";
  const std::string own = digits.substr(px4_kind_digits);
  if (!own.starts_with(std::string(digits_per_word, '0'))) return if_board_id(own);
  const auto word = [&](std::size_t i) { return own.substr(i * digits_per_word, digits_per_word); };
  return if_board_id(word(3) + word(2) + word(1));
}

// The simulators put words, or the name of their computer, in the place of an id.
bool spells_text(std::span<const std::uint8_t> bytes) {
  return std::all_of(bytes.begin(), std::ranges::find(bytes, 0),
                     [](std::uint8_t byte) { return byte >= ' ' && byte <= '~'; }) &&
         std::all_of(std::ranges::find(bytes, 0), bytes.end(),
                     [](std::uint8_t byte) { return byte == 0; });
}

class BoardIdGatherer final : public log::Gatherer<std::vector<LoggedBoardId>> {
 public:
  void see(const log::Entry& entry) override {
    const log::Record& record = entry.record;
    if (entry.kind == log::Entry::Kind::header) {
      if (entry.label == "information") see_information(entry);
    } else if (entry.kind == log::Entry::Kind::record && record.source &&
               record.type->name == version_message) {
      see_version(record);
    }
  }

  std::vector<LoggedBoardId> finish() override { return std::move(found_); }

 private:
  void add(const log::Record& record, std::string id, bool is_partial = false) {
    constexpr std::size_t max_ids = 100'000;
    if (id.empty() || found_.size() == max_ids) return;
    found_.push_back(
        {{record.offset, record.bytes.size()}, record.source, std::move(id), is_partial});
  }

  void see_information(const log::Entry& entry) {
    // Most information is long, and taking it apart would slow the whole analysis.
    constexpr std::size_t max_message_bytes = 80;
    if (entry.record.bytes.size() > max_message_bytes) return;
    const std::vector<log::HeaderField> fields = log::header_fields(entry);
    const auto is_key = [](const auto& field) { return field.text.ends_with("sys_uuid"); };
    if (std::ranges::any_of(fields, is_key)) add(entry.record, board_id_of_px4(fields.back().text));
  }

  void see_version(const log::Record& record) {
    // These are places in the payload, whose trailing zeros may be missing.
    constexpr std::size_t uid_offset = 8;
    constexpr std::size_t uid2_offset = 60;
    constexpr std::size_t payload_bytes = 78;
    constexpr std::size_t stm32_id_bytes = 12;
    constexpr std::size_t bytes_per_word = 4;
    std::array<std::uint8_t, payload_bytes> payload{};
    std::copy_n(record.payload.begin(), std::min(record.payload.size(), payload.size()),
                payload.begin());
    const auto uid = std::span(payload).subspan(uid_offset, sizeof(std::uint64_t));
    const auto uid2 = std::span(payload).subspan(uid2_offset);
    const auto is_zero = [](std::uint8_t byte) { return byte == 0; };
    const auto hexadecimal = [](auto bytes) { return fmt::format("{:02X}", fmt::join(bytes, "")); };

    if (std::ranges::all_of(uid2, is_zero)) {
      // A small number is a system id or a placeholder.
      if (spells_text(uid) || std::ranges::all_of(uid.last(bytes_per_word), is_zero)) return;
      std::ranges::reverse(uid);
      add(record, if_board_id(hexadecimal(uid)), true);
    } else if (std::ranges::all_of(uid2.subspan(stm32_id_bytes), is_zero)) {
      // ArduPilot copies the processor's memory, in which each word has its lowest byte first.
      if (spells_text(uid2)) return;
      for (std::size_t word = 0; word < stm32_id_bytes; word += bytes_per_word)
        std::ranges::reverse(uid2.subspan(word, bytes_per_word));
      add(record, if_board_id(hexadecimal(uid2.first(stm32_id_bytes))));
    } else if (!spells_text(uid2)) {
      add(record, board_id_of_px4(hexadecimal(uid2)));
    }
  }

  std::vector<LoggedBoardId> found_;
};

}  // namespace

std::unique_ptr<log::Gatherer<std::vector<LoggedBoardId>>> board_id_gatherer() {
  return std::make_unique<BoardIdGatherer>();
}

std::string board_id_in_banner(std::string_view text) {
  constexpr std::size_t spelled_word_size = 1 + digits_per_word;
  constexpr std::size_t spelled_size = 3 * spelled_word_size;
  text = base::trim(text);
  if (text.size() <= spelled_size) return "";
  std::string digits;
  for (std::size_t at = text.size() - spelled_size; at < text.size(); at += spelled_word_size) {
    if (text[at] != ' ') return "";
    digits += text.substr(at + 1, digits_per_word);
  }
  return if_board_id(std::move(digits));
}

}  // namespace mavloom::analysis
