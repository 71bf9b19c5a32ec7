#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "route/sightings.hpp"
#include "route/source_paths.hpp"
#include "route/topology.hpp"

namespace mavloom::route {

/// Redundant links. Of what they carry it lets each frame through once, and never one that is older
/// than what went before, whether they carry copies or come from separate ports of an autopilot.
class Group {
 public:
  static constexpr std::size_t max_members = 32;
  static constexpr std::size_t max_sources = 4096;

  Group(std::string name, std::uint32_t serial, std::function<void(const Notice&)> on_notice);

  /// The earlier a link is added, the more it is preferred.
  void add(const Link& link);
  void remove(const Link& link);

  std::uint32_t serial() const { return serial_; }
  const std::vector<const Link*>& members() const { return members_; }

  /// `key` is the fingerprint of the whole frame.
  Fate admit(const Link& link, wire::Frame frame, std::uint64_t key, Instant now);

  /// Whether this very frame came through another member, and not yet through `link`.
  bool awaits_copy(const Link& link, std::uint64_t key, Instant now);

 private:
  std::size_t position_of(const Link& link) const;
  SourcePaths* paths_of(wire::Frame frame, Instant now);
  Sightings::Sighting* unmatched(std::size_t member, std::uint64_t key, Instant since);
  bool match(std::size_t member, std::uint64_t key, Instant since);
  void report(wire::Address source, const SourcePaths::Change& change, Instant now);

  std::string name_;
  std::uint32_t serial_;
  std::function<void(const Notice&)> on_notice_;
  std::vector<const Link*> members_;
  /// Frames let through, each marked with a bit for every member that has carried it.
  Sightings passed_;
  std::map<wire::Address, SourcePaths> sources_;
  Instant next_purge_;
  SourcePaths::Change last_reported_;
  Instant last_report_;
};

}  // namespace mavloom::route
