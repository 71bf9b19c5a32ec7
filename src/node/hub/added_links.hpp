#pragma once

#include <vector>

#include "mavloom/node/hub.hpp"

namespace mavloom::node {

/// Adds several links as a whole: unless `keep` is called, its destructor removes them again.
class AddedLinks {
 public:
  explicit AddedLinks(Hub& hub) : hub_(hub) {}
  AddedLinks(const AddedLinks&) = delete;
  AddedLinks& operator=(const AddedLinks&) = delete;
  ~AddedLinks() {
    for (const LinkId link : links_) hub_.remove_link(link);
  }

  Result<LinkId> add(const LinkConfig& config) {
    Result<LinkId> link = hub_.add_link(config);
    if (link) links_.push_back(*link);
    return link;
  }

  void keep() { links_.clear(); }

 private:
  Hub& hub_;
  std::vector<LinkId> links_;
};

}  // namespace mavloom::node
