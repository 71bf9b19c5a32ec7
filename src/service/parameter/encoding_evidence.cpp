#include "service/parameter/encoding_evidence.hpp"

#include <cmath>
#include <cstring>
#include <set>

#include "service/parameter/codec.hpp"

namespace mavloom::service {
namespace {

constexpr std::size_t max_remembered_integers = 65536;

// The cast of a number below 65,536 has a low byte of zero and a high byte within a narrow band.
// Texts, addresses and serial numbers never do, but a single mask such as 0x40000000 may.
constexpr double small_number_limit = 65536;
// Four letters read as a float make at least this, and a component that casts would round it.
constexpr double large_number_limit = 16'777'216;
constexpr std::size_t small_numbers_that_show_a_cast = 2;

}  // namespace

void EncodingEvidence::add(const std::string& name, const float& field, ParameterType type) {
  if (values_.size() >= max_remembered_integers && !values_.contains(name)) return;
  std::uint32_t bits = 0;
  std::memcpy(&bits, &field, sizeof bits);
  values_[name] = {bits, type};
  // No integer is cast to the float -0.
  if (bits == 0x80000000U || !decode(name, ParameterEncoding::cast)) {
    cannot_be_cast_ = true;
  } else if (bits != 0 && ParameterValue::from_bits(type, bits).size() < sizeof bits) {
    // As bytes, a shorter integer would leave the float's upper half empty or all ones.
    cannot_be_bytewise_ = true;
  }
}

std::optional<ParameterEncoding> EncodingEvidence::proven() const {
  if (cannot_be_cast_ == cannot_be_bytewise_) return std::nullopt;
  return cannot_be_cast_ ? ParameterEncoding::bytewise : ParameterEncoding::cast;
}

std::optional<ParameterEncoding> EncodingEvidence::shown_by_whole_list() const {
  if (cannot_be_cast_ || cannot_be_bytewise_) return proven();
  std::set<std::uint32_t> small_numbers;
  for (const auto& [name, arrived] : values_) {
    const double number = decode(name, ParameterEncoding::cast)->number();
    if (std::abs(number) >= large_number_limit) return std::nullopt;
    const bool is_small = number > -small_number_limit && number < small_number_limit;
    if (number != 0 && is_small) small_numbers.insert(arrived.bits);
  }
  if (small_numbers.size() < small_numbers_that_show_a_cast) return std::nullopt;
  return ParameterEncoding::cast;
}

std::optional<ParameterValue> EncodingEvidence::decode(const std::string& name,
                                                       ParameterEncoding encoding) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return std::nullopt;
  float field = 0;
  std::memcpy(&field, &found->second.bits, sizeof field);
  return decode_plain(field, static_cast<unsigned>(found->second.type), encoding);
}

bool EncodingEvidence::is_zero(const std::string& name) const {
  const auto found = values_.find(name);
  return found != values_.end() && found->second.bits == 0;
}

}  // namespace mavloom::service
