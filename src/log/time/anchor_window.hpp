#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "log/time/anchor_check.hpp"
#include "log/time/stamp_check.hpp"

namespace mavloom::log {

/// Walks a sender's anchors, and unpacks only the few that it needs at a time. It replaces bad
/// stamps, and leaves out the anchors whose stamps are doubtful.
class AnchorWindow {
 public:
  /// `stamps` must outlive this.
  AnchorWindow(Anchors all, const StampCheck& stamps);

  bool is_at_end() const { return index_ == unpacked_.size(); }
  void advance();

  const Anchor& current() const { return unpacked_[index_]; }
  std::int64_t current_boot_us() const { return boots_us_[index_]; }
  AnchorVerdict judge(const Anchor* latest) const {
    return judge_anchor(latest, unpacked_, index_);
  }

 private:
  void unpack_more();

  Anchors all_;
  const StampCheck& stamps_;
  std::size_t next_to_unpack_ = 0;
  std::size_t next_mark_ = 0;
  std::vector<Anchor> unpacked_;
  std::vector<std::int64_t> boots_us_;  // There is one for each of `unpacked_`.
  std::size_t index_ = 0;
};

}  // namespace mavloom::log
