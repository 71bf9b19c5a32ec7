// This file turns the sections of a configuration file into settings and links.

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "base/content_error.hpp"
#include "mavloom/base/ini.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/node/router_config.hpp"
#include "node/config/link_options.hpp"

namespace mavloom::node {
namespace {

using link::Scheme;

constexpr std::uint16_t station_port = 14550;

Error error_at(const base::IniEntry& entry, const Error& error) {
  return base::as_content_error(error).within(entry.key).within(entry.place);
}

std::string title_of(const base::IniSection& section) {
  return fmt::format("[{}{}{}]", section.kind, section.name.empty() ? "" : " ", section.name);
}

// An unknown key is an error, since it may be a mistyped one that guards the link. With
// mavlink-router's defaults it is only a warning, as that program's users expect.
Result<> refuse_or_ignore(RouterConfig& config, const std::string& problem,
                          std::string_view advice) {
  if (config.defaults == Defaults::mavloom)
    return fail(ErrorCode::invalid_data, fmt::format("{}: {}", problem, advice));
  config.warnings.push_back(problem + " is ignored");
  return {};
}

class SectionReader {
 public:
  SectionReader(RouterConfig& config, const base::IniSection& section)
      : config_(config), section_(section) {}

  Result<> read_general() {
    for (const base::IniEntry& entry : section_.entries) {
      const Result<bool> known = set_general_key(config_, entry.key, entry.value);
      if (!known) return fail(error_at(entry, known.error()));
      if (base::is_same_key(entry.key, "Web")) config_.web.place = entry.place;
      if (*known) continue;
      const bool is_of_a_link = find_link_option(entry.key) != nullptr;
      Result<> passed = meet_unknown(
          entry, is_of_a_link ? "it belongs in a link's section" : "correct it, or remove it");
      if (!passed) return passed;
    }
    return {};
  }

  Result<LinkConfig> read_uart() {
    link_ = config_.endpoint(Scheme::serial);
    return with("Device",
                [&](const std::string& path) {
                  return OptionValue{path}.to(link_.transport.address);
                })
        .and_then([&] { return finish({"Device"}); });
  }

  /// A port that is left out stays 0, for `choose_missing_ports`.
  Result<LinkConfig> read_udp() {
    return with("Mode", [&](const std::string& mode) { return set_udp_mode(mode); })
        .and_then([&] { return read_address(link::traits_of(link_.transport).listens); })
        .and_then([&] { return finish({"Mode", "Address", "Port"}); });
  }

  Result<LinkConfig> read_tcp() {
    link_ = config_.endpoint(Scheme::tcp_out);
    if (const base::IniEntry* mode = section_.find("Mode");
        mode != nullptr && base::is_same_key(mode->value, "Server")) {
      std::string problem = fmt::format(
          "{}: a TcpEndpoint always connects. To listen, use TcpServerPort, or a [Link] with "
          "Url = tcpin:HOST:PORT",
          mode->place);
      if (config_.defaults == Defaults::mavloom)
        return fail(ErrorCode::invalid_data, std::move(problem));
      config_.warnings.push_back(std::move(problem));
    }
    return read_address(true).and_then([&] { return finish({"Mode", "Address", "Port"}); });
  }

  Result<LinkConfig> read_link() {
    const auto read_url = [&](const std::string& url) {
      return parse_link(url, dialect()).map([&](LinkConfig link) { link_ = std::move(link); });
    };
    return with("Url", read_url).and_then([&] { return finish({"Url"}); });
  }

 private:
  const dialect::Dialect* dialect() const { return config_.dialect ? &*config_.dialect : nullptr; }

  Result<> meet_unknown(const base::IniEntry& entry, std::string_view advice) {
    return refuse_or_ignore(
        config_,
        fmt::format("{}: unknown key {} in {}", entry.place, entry.key, title_of(section_)),
        advice);
  }

  template <class Take>
  static Result<> take_value(const base::IniEntry& entry, Take take) {
    const Result<> taken = entry.value.empty()
                               ? fail(ErrorCode::invalid_data, "the value is missing")
                               : take(entry.value);
    return taken.map_error([&](const Error& error) { return error_at(entry, error); });
  }

  template <class Take>
  Result<> with(std::string_view key, Take take) {
    const base::IniEntry* entry = section_.find(key);
    if (entry == nullptr)
      return fail(ErrorCode::invalid_data,
                  fmt::format("{}: {} needs {}", section_.place, title_of(section_), key));
    return take_value(*entry, take);
  }

  Result<> set_udp_mode(const std::string& mode) {
    const bool listens =
        base::is_same_key(mode, "Server") || base::is_same_key(mode, "Eavesdropping");
    if (!listens && !base::is_same_key(mode, "Normal")) {
      return fail(
          ErrorCode::invalid_data,
          fmt::format("'{}' is neither Normal, which sends, nor Server, which listens", mode));
    }
    link_ = config_.endpoint(listens ? Scheme::udp_in : Scheme::udp_out);
    return {};
  }

  Result<> read_address(bool needs_port) {
    const auto set_host = [&](const std::string& host) {
      const bool lacks_brackets = std::ranges::count(host, ':') > 1 && !host.starts_with('[');
      return link::parse_transport(lacks_brackets ? fmt::format("udpin:[{}]:1", host)
                                                  : fmt::format("udpin:{}:1", host))
          .map([&](const link::TransportConfig& read) { link_.transport.address = read.address; })
          .map_error([&](const Error&) {
            return Error{ErrorCode::invalid_data,
                         fmt::format("'{}' is no address or host name", host)};
          });
    };
    const auto set_port = [&](const std::string& text) {
      return c_integer_between(text, link::traits_of(link_.transport).listens ? 0 : 1, 65535)
          .map([&](std::int64_t port) { link_.transport.port = static_cast<std::uint16_t>(port); });
    };
    return with("Address", set_host).and_then([&] {
      return needs_port || section_.find("Port") != nullptr ? with("Port", set_port) : Result<>();
    });
  }

  Result<LinkConfig> finish(std::initializer_list<std::string_view> keys_read) {
    if (link_.name.empty()) link_.name = section_.name;
    for (const base::IniEntry& entry : section_.entries) {
      if (std::ranges::any_of(keys_read,
                              [&](auto key) { return base::is_same_key(key, entry.key); }))
        continue;
      const bool is_old_filter =
          base::is_same_key(entry.key, "Filter") && base::is_same_key(section_.kind, "UdpEndpoint");
      const LinkOption* option = find_link_option(is_old_filter ? "AllowMsgIdOut" : entry.key);
      if (option == nullptr || !option->applies_to(link_.transport.scheme)) {
        const Result<> passed =
            meet_unknown(entry, "this link's options are " + option_names(link_.transport.scheme));
        if (!passed) return fail(passed.error());
        continue;
      }
      const Result<> set = take_value(
          entry, [&](const std::string& value) { return option->set(link_, {value, dialect()}); });
      if (!set) return fail(set.error());
    }
    if (const Result<> checked = check_options(link_); !checked) {
      return fail(base::as_content_error(checked.error()).within(section_.place));
    }
    return link_;
  }

  RouterConfig& config_;
  const base::IniSection& section_;
  LinkConfig link_;
};

struct LinkSection {
  std::string_view kind;
  Result<LinkConfig> (SectionReader::*read)();
};

constexpr LinkSection link_sections[] = {{"UartEndpoint", &SectionReader::read_uart},
                                         {"UdpEndpoint", &SectionReader::read_udp},
                                         {"TcpEndpoint", &SectionReader::read_tcp},
                                         {"Link", &SectionReader::read_link}};

// Ports are chosen as mavlink-router does: going from the last section to the first, each gets
// 14550, or 14551 if that is taken.
void choose_missing_ports(std::vector<LinkConfig>& links) {
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    link::TransportConfig& transport = link->transport;
    if (!link::traits_of(transport).has_one_destination || transport.port != 0) continue;
    const bool is_taken = std::any_of(links.rbegin(), link, [&](const LinkConfig& later) {
      const link::TransportConfig& other = later.transport;
      const link::SchemeTraits& traits = link::traits_of(other);
      return ((traits.listens && !traits.is_connection) || traits.has_one_destination) &&
             other.address == transport.address && other.port == station_port;
    });
    transport.port = is_taken ? station_port + 1 : station_port;
  }
}

}  // namespace

Result<> apply(RouterConfig& config, const base::IniDocument& document) {
  config.warnings.insert(config.warnings.end(), document.warnings().begin(),
                         document.warnings().end());
  const auto is_general = [](const base::IniSection& section) {
    return base::is_same_key(section.kind, "General") && section.name.empty();
  };
  // `[General]` is read first, since filters may name the messages of its dialect.
  for (const base::IniSection& section : document.sections()) {
    if (!is_general(section)) continue;
    if (Result<> read = SectionReader(config, section).read_general(); !read) return read;
  }
  for (const base::IniSection& section : document.sections()) {
    if (is_general(section)) continue;
    const auto* kind = std::ranges::find_if(link_sections, [&](const LinkSection& each) {
      return base::is_same_key(each.kind, section.kind);
    });
    if (kind == std::end(link_sections)) {
      Result<> passed = refuse_or_ignore(
          config, fmt::format("{}: unknown section {}", section.place, title_of(section)),
          "the sections are General, Link, UartEndpoint, UdpEndpoint and TcpEndpoint");
      if (!passed) return passed;
      continue;
    }
    Result<LinkConfig> link = (SectionReader(config, section).*kind->read)();
    if (!link) return fail(link.error());
    // Sections of different kinds may share a name.
    if (!link->name.empty() &&
        std::ranges::count(config.links, link->name, &LinkConfig::name) > 0) {
      link->name = fmt::format("{} {}", kind->kind, link->name);
    }
    config.links.push_back(std::move(*link));
  }
  choose_missing_ports(config.links);
  return {};
}

}  // namespace mavloom::node
