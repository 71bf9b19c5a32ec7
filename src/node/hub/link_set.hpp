#pragma once

#include <map>
#include <memory>
#include <vector>

#include "node/hub/open_link.hpp"

namespace mavloom::node {

/// The open links of a hub, and the keys that they share.
class LinkSet {
 public:
  struct Entry {
    LinkConfig given;  ///< As the caller wrote it, perhaps without a name.
    std::unique_ptr<OpenLink> link;
  };

  using Key = std::shared_ptr<signing::KeyFile>;

  explicit LinkSet(HubCore& core) : core_(core) {}

  Result<LinkId> add(const LinkConfig& config);
  void remove(LinkId id);

  /// Makes the open links those of `configs`. If that fails, the old links are restored.
  Result<> replace_with(const std::vector<LinkConfig>& configs);

  const std::map<LinkId, Entry>& entries() const { return entries_; }

  /// It is null for a link that is not open.
  LinkContext* context(LinkId id) const;

  /// The key in a file, shared with the links that have it already. It is null without a file.
  Result<Key> key_for(const SigningConfig& config);
  /// Changes the signing of an open link, which keeps its peers.
  void use_key(LinkId id, const SigningConfig& config, Key key);

 private:
  struct Change;

  Result<LinkId> open(const LinkConfig& config, Key key);
  void announce(LinkId id);
  std::string free_name(const LinkConfig& config) const;
  Result<Change> plan(const std::vector<LinkConfig>& configs);
  Result<> open_added(Change& change, bool in_place_of_old);

  HubCore& core_;
  std::vector<std::weak_ptr<signing::KeyFile>> keys_;
  std::map<LinkId, Entry> entries_;
  LinkId last_id_ = 0;
};

/// Checks what needs nothing opened: names and addresses used twice, and groups that are too large.
Result<> check_links(const std::vector<LinkConfig>& configs);

}  // namespace mavloom::node
