#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mavloom/base/text.hpp"
#include "mavloom/service/tune/tune.hpp"

namespace mavloom::service {
namespace {

class TuneReader {
 public:
  explicit TuneReader(std::string_view text) : text_(base::to_upper(text)) {}

  Result<Tune> read() {
    while (!error_ && !is_at_end()) {
      command_at_ = at_;
      read_command(text_[at_++]);
    }
    if (error_) return fail(*error_);
    return std::move(tune_);
  }

 private:
  static constexpr int top_octave = 6;
  static constexpr int top_key = 84;
  static constexpr int shortest_length = 255;
  static constexpr int top_volume = 15;

  void read_command(char letter) {
    switch (letter) {
      case 'T':
        tempo_ = number("the tempo", 32, 255);
        return;
      case 'L':
        length_ = number("the length", 1, shortest_length);
        return;
      case 'O':
        octave_ = number("the octave", 0, top_octave);
        return;
      case 'V':
        volume_ = number("the volume", 0, top_volume);
        return;
      case '<':
      case '>':
        octave_ = std::clamp(octave_ + (letter == '>' ? 1 : -1), 0, top_octave);
        return;
      case 'M':
        return read_mode();
      case 'N':
        if (const int key = number("the note", 0, top_key); key > 0) return add(key, length_);
        return add(std::nullopt, length_);
      case 'P':
      case 'R':
        return add(std::nullopt, own_length());
      default:
        return read_note(letter);
    }
  }

  void read_mode() {
    if (accept("N")) {
      sounding_ = 7.0 / 8;
    } else if (accept("L")) {
      sounding_ = 1;
    } else if (accept("S")) {
      sounding_ = 3.0 / 4;
    } else if (accept("FB")) {
      tune_.repeats = text_[at_ - 1] == 'B';
    } else {
      refuse("M needs N, L, S, F or B");
    }
  }

  void read_note(char letter) {
    constexpr std::array<int, 7> semitones = {9, 11, 0, 2, 4, 5, 7};
    if (letter < 'A' || letter > 'G') {
      return refuse(fmt::format("'{}' is no note or command", base::printable({&letter, 1})));
    }
    int key = 12 * octave_ + semitones[letter - 'A'] + 1;
    if (accept("#+")) {
      ++key;
    } else if (accept("-")) {
      --key;
    }
    add(key, own_length());
  }

  void add(std::optional<int> key, int length) {
    constexpr int key_of_440_hz = 34;
    double seconds = 4 * 60.0 / tempo_ / length;
    for (double dot = seconds / 2; accept("."); dot /= 2) seconds += dot;
    const double sound = key ? seconds * sounding_ : 0;
    tune_.notes.push_back({key ? 440 * std::exp2((*key - key_of_440_hz) / 12.0) : 0,
                           from_seconds(sound), from_seconds(seconds - sound),
                           static_cast<double>(volume_) / top_volume});
  }

  int own_length() { return is_at_digit() ? number("the length", 1, shortest_length) : length_; }

  int number(std::string_view what, int min, int max) {
    int value = is_at_digit() ? 0 : -1;
    for (; at_ < text_.size() && text_[at_] >= '0' && text_[at_] <= '9'; ++at_) {
      value = std::min(10 * value + (text_[at_] - '0'), max + 1);
    }
    if (value < min || value > max) refuse(fmt::format("{} must be from {} to {}", what, min, max));
    return std::clamp(value, min, max);
  }

  bool is_at_end() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ == text_.size();
  }
  bool is_at_digit() { return !is_at_end() && text_[at_] >= '0' && text_[at_] <= '9'; }

  bool accept(std::string_view choices) {
    if (is_at_end() || choices.find(text_[at_]) == std::string_view::npos) return false;
    ++at_;
    return true;
  }

  void refuse(std::string_view why) {
    error_ = Error{ErrorCode::invalid_argument,
                   fmt::format("character {} of the tune: {}", command_at_ + 1, why)};
  }

  std::string text_;
  std::size_t at_ = 0;
  std::size_t command_at_ = 0;
  int tempo_ = 120;
  int length_ = 4;
  int octave_ = 4;
  int volume_ = top_volume;
  double sounding_ = 7.0 / 8;
  Tune tune_;
  std::optional<Error> error_;
};

}  // namespace

Result<Tune> parse_tune(std::string_view text) { return TuneReader(text).read(); }

}  // namespace mavloom::service
