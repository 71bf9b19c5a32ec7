#pragma once

#include <cstdint>
#include <optional>

namespace mavloom::service {

/// Finds out during an upload whether a vehicle takes MISSION_ITEM_INT, or only MISSION_ITEM. Its
/// request does not tell, as ArduPilot asks with the older message and wants the newer one back. A
/// float rounds a position, so it is tried only after integers have met with silence.
class ItemFormChoice {
 public:
  enum class Form : std::uint8_t { integers, floats };

  explicit ItemFormChoice(bool may_need_floats) {
    if (!may_need_floats) proven_ = Form::integers;
  }

  /// The form in which to send the present item now.
  Form next() {
    constexpr int tries_of_likely_form = 2;
    const int tries = integer_tries_ + float_tries_;
    if (tries >= tries_of_likely_form)
      last_ = last_ == Form::integers ? Form::floats : Form::integers;
    last_ = proven_.value_or(last_);
    ++(last_ == Form::integers ? integer_tries_ : float_tries_);
    return last_;
  }

  /// The vehicle has taken the present item. That proves a form if no other was tried.
  void note_taken() {
    if (!proven_ && (integer_tries_ == 0) != (float_tries_ == 0)) proven_ = last_;
    integer_tries_ = float_tries_ = 0;
  }

  void note_integer_request() { proven_ = Form::integers; }

  bool has_repeated_floats() const { return float_tries_ >= 2; }

 private:
  std::optional<Form> proven_;
  Form last_ = Form::integers;
  int integer_tries_ = 0;
  int float_tries_ = 0;
};

}  // namespace mavloom::service
