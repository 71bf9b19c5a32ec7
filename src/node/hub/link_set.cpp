#include "node/hub/link_set.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/link/host_port.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/signing/key.hpp"

namespace mavloom::node {
namespace {

std::string name_of(const LinkConfig& config) {
  return config.name.empty() ? link::to_string(config.transport) : config.name;
}

// Two links collide if one may have to be closed before the other can be opened.
bool may_collide(const link::TransportConfig& a, const link::TransportConfig& b) {
  if (a.scheme != b.scheme) return false;
  if (link::traits_of(a).is_serial) return a.address == b.address;
  return link::traits_of(a).listens && a.port == b.port && a.port != 0;
}

// An open link can take such a change in place, without losing its peers.
bool differs_only_in_policy(LinkConfig old, const LinkConfig& wanted) {
  if (old.policy.group != wanted.policy.group) return false;
  old.policy = wanted.policy;
  old.trusted = wanted.trusted;
  old.signing = wanted.signing;
  return old == wanted;
}

}  // namespace

struct LinkSet::Change {
  struct Wanted {
    const LinkConfig* config;
    Key key;
    LinkId id = 0;  ///< 0 until it is open.
    bool is_kept = false;
    bool replaces_old = false;
  };

  std::vector<Wanted> wanted;
  std::vector<LinkId> unwanted;
};

Result<> check_links(const std::vector<LinkConfig>& configs) {
  std::map<std::string, std::size_t> group_sizes;
  for (auto config = configs.begin(); config != configs.end(); ++config) {
    const std::string& group = config->policy.group;
    if (!group.empty() && ++group_sizes[group] > route::Group::max_members) {
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("group {} has more links than the limit, {}", group,
                              route::Group::max_members));
    }
    for (auto earlier = configs.begin(); earlier != config; ++earlier) {
      if (!config->name.empty() && config->name == earlier->name) {
        return fail(ErrorCode::invalid_argument,
                    fmt::format("two links are named {}", config->name));
      }
      if (may_collide(earlier->transport, config->transport) &&
          earlier->transport.address == config->transport.address && !config->optional) {
        return fail(ErrorCode::invalid_argument,
                    fmt::format("{} is given twice", link::to_string(config->transport)));
      }
    }
  }
  return {};
}

Result<LinkSet::Key> LinkSet::key_for(const SigningConfig& config) {
  if (config.key_file.empty()) return Key();
  const Result<wire::Key> secret = signing::read_key(config.key_file);
  if (!secret) return fail(secret.error());
  std::erase_if(keys_, [](const auto& each) { return each.expired(); });
  for (const auto& each : keys_) {
    if (Key key = each.lock(); key->holds(*secret)) return key;
  }
  auto opened = signing::KeyFile::open(config.key_file, {.state_path = config.state_file});
  if (!opened) return fail(opened.error());
  if (const auto error = opened->state_error(); error && config.sign) {
    core_.notify(Notice::Level::warning, error->message);
  }
  auto key = std::make_shared<signing::KeyFile>(std::move(*opened));
  keys_.push_back(key);
  return key;
}

LinkContext* LinkSet::context(LinkId id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second.link->context();
}

void LinkSet::use_key(LinkId id, const SigningConfig& config, Key key) {
  LinkContext* link = context(id);
  if (link == nullptr) return;
  link->config.signing = entries_.at(id).given.signing = config;
  link->key = std::move(key);
}

std::string LinkSet::free_name(const LinkConfig& config) const {
  const auto is_taken = [&](const std::string& name) {
    return std::any_of(entries_.begin(), entries_.end(), [&](const auto& each) {
      return each.second.link->context().config.name == name;
    });
  };
  std::string name = name_of(config);
  for (int number = 2; config.name.empty() && is_taken(name); ++number) {
    name = fmt::format("{}#{}", name_of(config), number);
  }
  return name;
}

Result<LinkId> LinkSet::open(const LinkConfig& config, Key key) {
  const auto in_group = [&](const auto& each) {
    return !config.policy.group.empty() && each.second.given.policy.group == config.policy.group;
  };
  if (std::ranges::count_if(entries_, in_group) >= std::ptrdiff_t{route::Group::max_members}) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("group {} is full: the limit is {} links", config.policy.group,
                            route::Group::max_members));
  }
  LinkConfig named = config;
  named.name = free_name(config);
  auto link = OpenLink::open(core_, ++last_id_, std::move(named), std::move(key));
  if (!link) return fail(config.name.empty() ? link.error() : link.error().within(config.name));
  entries_[last_id_] = {config, std::move(*link)};
  for (Observer* observer : core_.observers()) {
    observer->on_link_added(last_id_, entries_[last_id_].link->context().config);
  }
  return last_id_;
}

void LinkSet::announce(LinkId id) {
  OpenLink& link = *entries_.at(id).link;
  const LinkConfig& config = link.context().config;
  if (!link::traits_of(config.transport).listens) return;
  core_.notify(Notice::Level::info,
               fmt::format("{}: listening on {}", config.name,
                           link::host_and_port(config.transport.address, link.local_port())));
}

Result<LinkId> LinkSet::add(const LinkConfig& config) {
  std::vector<LinkConfig> all;
  all.reserve(entries_.size() + 1);
  for (const auto& [id, entry] : entries_) all.push_back(entry.given);
  all.push_back(config);
  if (const Result<> checked = check_links(all); !checked) return fail(checked.error());
  const Result<LinkId> id =
      key_for(config.signing).and_then([&](const Key& key) { return open(config, key); });
  if (id) announce(*id);
  return id;
}

void LinkSet::remove(LinkId id) {
  if (entries_.erase(id) == 0) return;
  for (Observer* observer : core_.observers()) observer->on_link_removed(id);
}

Result<LinkSet::Change> LinkSet::plan(const std::vector<LinkConfig>& configs) {
  if (const Result<> checked = check_links(configs); !checked) return fail(checked.error());
  Change change;
  for (const auto& [id, entry] : entries_) change.unwanted.push_back(id);
  for (const LinkConfig& config : configs) {
    const Result<Key> key = key_for(config.signing);
    if (!key) return fail(key.error());
    Change::Wanted& wanted = change.wanted.emplace_back(Change::Wanted{&config, *key});
    const auto kept = std::ranges::find_if(change.unwanted, [&](LinkId id) {
      return differs_only_in_policy(entries_.at(id).given, config);
    });
    if (kept == change.unwanted.end()) continue;
    wanted.id = *kept;
    wanted.is_kept = true;
    change.unwanted.erase(kept);
  }
  for (Change::Wanted& wanted : change.wanted) {
    wanted.replaces_old = std::ranges::any_of(change.unwanted, [&](LinkId id) {
      const LinkConfig& old = entries_.at(id).given;
      return may_collide(old.transport, wanted.config->transport) ||
             name_of(old) == name_of(*wanted.config);
    });
  }
  return change;
}

Result<> LinkSet::open_added(Change& change, bool in_place_of_old) {
  for (Change::Wanted& wanted : change.wanted) {
    if (wanted.is_kept || wanted.replaces_old != in_place_of_old) continue;
    const Result<LinkId> id = open(*wanted.config, wanted.key);
    if (id) {
      wanted.id = *id;
    } else if (wanted.config->optional) {
      core_.notify(Notice::Level::warning, id.error().message);
    } else {
      return fail(id.error());
    }
  }
  return {};
}

Result<> LinkSet::replace_with(const std::vector<LinkConfig>& configs) {
  Result<Change> change = plan(configs);
  if (!change) return fail(change.error());

  // New links that replace no old one are opened first, so that their failure disturbs nothing.
  std::vector<std::pair<LinkConfig, Key>> closed;
  Result<> opened = open_added(*change, false).and_then([&] {
    for (const LinkId id : change->unwanted) {
      closed.emplace_back(entries_.at(id).given, entries_.at(id).link->context().key);
      remove(id);
    }
    return open_added(*change, true);
  });
  if (!opened) {
    for (const Change::Wanted& wanted : change->wanted) {
      if (!wanted.is_kept) remove(wanted.id);
    }
    for (const auto& [config, key] : closed) {
      if (const auto id = open(config, key); !id)
        core_.notify(Notice::Level::warning, id.error().message);
    }
    return opened;
  }

  for (const Change::Wanted& wanted : change->wanted) {
    if (wanted.id == 0) continue;
    Entry& entry = entries_.at(wanted.id);
    LinkContext& link = entry.link->context();
    entry.given = *wanted.config;
    link.config.policy = link.routing.policy = entry.given.policy;
    link.config.trusted = link.routing.trusted = entry.given.trusted;
    use_key(wanted.id, wanted.config->signing, wanted.key);
    if (!wanted.is_kept) announce(wanted.id);
  }
  return {};
}

}  // namespace mavloom::node
