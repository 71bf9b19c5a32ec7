#include "log/tables/sharing_packer.hpp"

#include <utility>

namespace mavloom::log {

void SharingPacker::append_block(std::span<const std::uint64_t> numbers) {
  if (earlier_ != nullptr && continues_earlier(numbers)) {
    equal_count_ += numbers.size();
    return;
  }
  stop_sharing();
  own_.append_block(numbers);
}

base::CompactIntegers SharingPacker::finish() {
  if (earlier_ != nullptr && equal_count_ == earlier_->size()) return *earlier_;
  stop_sharing();
  own_.finish();
  return std::move(own_);
}

bool SharingPacker::continues_earlier(std::span<const std::uint64_t> numbers) const {
  if (numbers.size() > earlier_->size() - equal_count_) return false;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != (*earlier_)[equal_count_ + i]) return false;
  }
  return true;
}

void SharingPacker::stop_sharing() {
  if (earlier_ == nullptr) return;
  for (std::size_t i = 0; i < equal_count_; ++i) own_.push_back((*earlier_)[i]);
  earlier_ = nullptr;
}

}  // namespace mavloom::log
