#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/content.hpp"

namespace mavloom::analysis {

struct Row {
  const log::Table* table = nullptr;
  std::size_t index = 0;
  double time = 0;

  /// By name, for rare records. NaN if there is no such field.
  double operator[](std::string_view field) const;
  Point point(double value) const {
    return {time, value, table->offsets[index], table->lengths[index]};
  }
};

/// One vehicle's records from one boot to the next, and the clock that times them.
class Stretch {
 public:
  /// In the order of their senders, then of the file. They need `content` to live.
  static Result<std::vector<Stretch>> find_all(const Content& content);

  const Content& content() const { return *content_; }
  const std::optional<wire::Address>& source() const { return source_; }
  bool follows_reboot() const { return follows_reboot_; }

  /// The vehicle's tables of a message, lowest instance first.
  std::vector<const log::Table*> tables(std::string_view message) const;

  /// In time order, without rows whose time is at odds with the others'.
  std::vector<Row> rows(const log::Table& table) const;
  std::vector<Row> rows(std::string_view message) const;

  bool holds(std::uint64_t offset) const { return begin_ <= offset && offset < end_; }
  double time_of(std::uint64_t offset, std::optional<std::int64_t> log_us) const;
  Evidence quote(const Row& row, std::string_view field) const;

  /// Sets where the session lies, and all about its clock.
  void describe(Session& session) const;

  /// For how long a tlog goes on after the vehicle's last record of this stretch.
  double recorded_after() const { return recorded_after_; }

 private:
  /// A record whose time on the stretch's clock is known.
  struct Anchor {
    std::uint64_t offset;
    std::int64_t log_us;
    double time;
  };

  Stretch(const Content& content, std::optional<wire::Address> source)
      : content_(&content), source_(source) {}

  static void add_received(const Content& content, wire::Address source, std::vector<Stretch>& all);
  static void add_onboard(const Content& content, std::vector<Stretch>& all);
  std::vector<Anchor> boot_anchors() const;
  static std::span<const Anchor> anchors_after(std::span<const Anchor> anchors, std::size_t index);
  static bool is_wild_jump(std::span<const Anchor> anchors, std::size_t index, double latest);
  std::uint64_t first_offset_of_boot(const Anchor& last_before, const Anchor& first_after) const;
  void choose_onboard_clock();
  double time_near(std::size_t next_anchor, std::int64_t log_us) const;
  void measure();

  const Content* content_;
  std::optional<wire::Address> source_;
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = UINT64_MAX;
  bool follows_reboot_ = false;
  Clock clock_ = Clock::boot;
  std::vector<Anchor> anchors_;
  std::int64_t zero_us_ = 0;  ///< Without anchors: the log's time when the clock reads zero.
  Span span_{-forever, forever};
  double recorded_after_ = 0;
  std::optional<std::int64_t> boot_utc_us_;
};

}  // namespace mavloom::analysis
