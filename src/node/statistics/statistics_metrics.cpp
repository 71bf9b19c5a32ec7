#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/node/statistics_text.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::node {
namespace {

std::string metric_label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : base::printable(value)) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

class Exposition {
 public:
  explicit Exposition(const HubStatistics& hub) : hub_(hub) {}

  std::string take() { return std::move(text_); }

  void family(std::string_view name, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP mavloom_{0} {1}\n# TYPE mavloom_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
  }

  void single(std::string_view name, std::string_view help, std::uint64_t value) {
    family(name, help);
    text_ += fmt::format("mavloom_{} {}\n", name, value);
  }

  void sample(const LinkStatistics& link, std::string_view labels, std::uint64_t value) {
    text_ += fmt::format("mavloom_{}{{{}{}{}}} {}\n", name_, metric_label("link", link.name),
                         labels.empty() ? "" : ",", labels, value);
  }

  template <class Read>
  void per_link(std::string_view name, std::string_view help, Read read) {
    family(name, help);
    for (const LinkStatistics& link : hub_.links) sample(link, "", read(link));
  }

  template <class Write>
  void per_direction(std::string_view name, std::string_view help, Write write) {
    family(name, help);
    for (const LinkStatistics& link : hub_.links) {
      write(link, metric_label("direction", "in"), link.in, link.bytes_in);
      write(link, metric_label("direction", "out"), link.out, link.bytes_out);
    }
  }

  void per_source(std::string_view name, std::string_view help,
                  std::uint64_t monitor::SourceLoss::* counter) {
    family(name, help);
    for (const LinkStatistics& link : hub_.links) {
      for (const monitor::SourceLoss& loss : link.loss) {
        sample(link, metric_label("source", wire::to_text(loss.source)), loss.*counter);
      }
    }
  }

 private:
  const HubStatistics& hub_;
  std::string text_;
  std::string_view name_;
};

std::string describe_drops(const route::Account& account) {
  std::string text;
  for (const route::Drops& drops : account.drops) {
    text += fmt::format(", {} {}", drops.count, to_string(drops.reason));
  }
  return fmt::format("{} frames ({} delivered{})", account.frames, account.delivered, text);
}

}  // namespace

std::string to_metrics(const HubStatistics& hub) {
  Exposition page(hub);
  page.per_link("link_up", "Whether the link is open or connected.",
                [](auto& link) { return link.state == link::State::up ? 1 : 0; });
  page.per_link("link_peers", "Peers that get broadcasts.", [](auto& link) {
    return std::ranges::count_if(link.peers, &PeerStatistics::active);
  });
  page.per_link("link_peers_refused_total", "Peers turned away at the limit.",
                [](auto& link) { return link.peers_refused; });
  page.per_link("link_parse_errors_total", "Damaged stretches of input.",
                [](auto& link) { return link.parser.errors(); });
  page.per_direction(
      "link_bytes_total", "Bytes, malformed ones included.",
      [&](auto& link, const auto& way, auto&, auto bytes) { page.sample(link, way, bytes); });
  page.per_direction("link_frames_total", "Frames, delivered or dropped.",
                     [&](auto& link, const auto& way, auto& account, auto) {
                       page.sample(link, way, account.frames);
                     });
  // This is a gauge, since queued frames are recounted as dropped when their link is lost.
  page.per_direction("link_frames_delivered", "Frames passed on or waiting to be.",
                     [&](auto& link, const auto& way, auto& account, auto) {
                       page.sample(link, way, account.delivered);
                     });
  page.per_direction("link_frames_dropped_total", "Frames dropped, by reason.",
                     [&](auto& link, const auto& way, auto& account, auto) {
                       for (const route::Drops& drops : account.drops) {
                         page.sample(link,
                                     way + "," + metric_label("reason", to_string(drops.reason)),
                                     drops.count);
                       }
                     });
  page.per_source("source_frames_received_total", "Frames that arrived from a source.",
                  &monitor::SourceLoss::received);
  page.per_source("source_frames_lost", "Gaps in a source's sequence numbers.",
                  &monitor::SourceLoss::lost);
  if (const auto& recording = hub.recording) {
    page.single("recording_frames_written_total", "Frames recorded.", recording->frames_written);
    page.single("recording_frames_dropped_total", "Frames lost to a slow, full or failing disk.",
                recording->frames_dropped);
    page.single("recording_bytes_total", "Bytes recorded.", recording->bytes);
    page.single("recording_failing", "Whether the latest frames were lost.",
                recording->failing ? 1 : 0);
  }
  return page.take();
}

std::string to_report(const HubStatistics& hub) {
  std::string text;
  for (const LinkStatistics& link : hub.links) {
    std::uint64_t lost = 0;
    bool is_estimate = false;
    for (const monitor::SourceLoss& loss : link.loss) {
      lost += loss.lost;
      is_estimate = is_estimate || loss.is_thinned;
    }
    text += fmt::format("{} [{}] in: {}, {} lost{}, {} parse errors; out: {}\n",
                        base::printable(link.name), link::to_string(link.state),
                        describe_drops(link.in), lost,
                        is_estimate ? " (estimated from heartbeats)" : "", link.parser.errors(),
                        describe_drops(link.out));
  }
  return text;
}

}  // namespace mavloom::node
