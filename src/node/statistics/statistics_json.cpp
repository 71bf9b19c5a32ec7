#include "mavloom/node/statistics_text.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::node {
namespace {

class StatisticsJson {
 public:
  StatisticsJson(base::JsonWriter& json, const dialect::Dialect& dialect, Instant now)
      : json_(json), dialect_(dialect), now_(now) {}

  void write(const HubStatistics& hub) {
    json_.begin_object();
    list("links", hub.links);
    json_.key("recording");
    if (hub.recording) {
      write(*hub.recording);
    } else {
      json_.null();
    }
    list("notices", hub.notices);
    json_.end_object();
  }

 private:
  template <class Item>
  void list(std::string_view name, const std::vector<Item>& items) {
    json_.key(name).begin_array();
    for (const Item& item : items) write(item);
    json_.end_array();
  }

  void text_or_null(std::string_view name, std::string_view text) {
    json_.member(name, text.empty() ? std::nullopt : std::optional(text));
  }

  void message(wire::MessageId id) {
    const dialect::Message* definition = dialect_.message(id);
    json_.member("id", id);
    text_or_null("name", definition != nullptr ? definition->name : "");
  }

  void write(const LinkStatistics& link) {
    json_.begin_object().member("id", link.id).member("name", link.name);
    json_.member("spelling", link.spelling).member("state", link::to_string(link.state));
    text_or_null("state_detail", link.state_detail);
    text_or_null("group", link.group);
    json_.member("local_port",
                 link.local_port == 0 ? std::nullopt : std::optional(link.local_port));
    json_.member("bytes_in", link.bytes_in).member("bytes_out", link.bytes_out);
    json_.member("parse_errors", link.parser.errors());
    json_.member("skipped_bytes", link.parser.skipped_bytes);
    json_.member("bad_checksums", link.parser.bad_checksums);
    json_.member("unknown_frames", link.parser.unknown_frames);
    list("dialect_differences", link.dialect_differences);
    json_.member("silent_s", link.in.frames == 0
                                 ? std::nullopt
                                 : std::optional(to_seconds(now_ - link.in.latest)));
    write("in", link.in);
    write("out", link.out);
    list("loss", link.loss);
    list("peers", link.peers);
    json_.member("peers_refused", link.peers_refused).end_object();
  }

  void write(std::string_view name, const route::Account& account) {
    json_.key(name).begin_object().member("frames", account.frames);
    json_.member("delivered", account.delivered).member("dropped", account.dropped());
    list("drops", account.drops);
    json_.end_object();
  }

  void write(const route::Drops& drops) {
    const route::FrameSummary& latest = drops.latest;
    json_.begin_object().member("reason", to_string(drops.reason)).member("count", drops.count);
    json_.key("latest").begin_object();
    message(latest.id);
    json_.member("source", wire::to_text(latest.source));
    json_.member("target", wire::to_text(latest.target)).member("sequence", latest.sequence);
    json_.member("age_s", to_seconds(now_ - latest.time)).end_object().end_object();
  }

  void write(const wire::DialectDifference& difference) {
    json_.begin_object();
    message(difference.id);
    json_.member("our_crc_extra", difference.our_extra);
    json_.member("their_crc_extra", difference.their_extra);
    json_.member("count", difference.count).end_object();
  }

  void write(const monitor::SourceLoss& loss) {
    json_.begin_object().member("source", wire::to_text(loss.source));
    json_.member("received", loss.received).member("lost", loss.lost);
    if (loss.is_thinned) json_.member("thinned", true);
    json_.end_object();
  }

  void write(const PeerStatistics& peer) {
    json_.begin_object().member("id", peer.id);
    text_or_null("address", peer.address);
    json_.member("active", peer.active);
    list("sources", peer.sources);
    json_.key("shaping");
    if (peer.shaping) {
      write(*peer.shaping);
    } else {
      json_.null();
    }
    json_.end_object();
  }

  void write(const ShapingStatistics& shaping) {
    json_.begin_object().member("capacity_bytes_per_s", shaping.capacity);
    json_.member("steered", shaping.is_steered).member("multiplier", shaping.multiplier);
    json_.member("queued_frames", shaping.queued_frames);
    json_.member("queued_bytes", shaping.queued_bytes);
    list("streams", shaping.streams);
    json_.end_object();
  }

  void write(const ShapedStream& stream) {
    const schedule::StreamStatistics& measured = stream.statistics;
    const auto if_known = [](float hz) { return hz > 0 ? std::optional(hz) : std::nullopt; };
    json_.begin_object().member("source", wire::to_text(stream.source));
    message(stream.id);
    json_.member("requested_hz", if_known(measured.requested_hz));
    json_.member("achieved_hz", if_known(measured.achieved_hz));
    json_.member("jitter_s", to_seconds(measured.jitter)).member("multiplier", measured.multiplier);
    json_.member("slowdown_s", to_seconds(measured.slowdown)).end_object();
  }

  void write(wire::Address address) { json_.value(wire::to_text(address)); }

  void write(const log::RecordingStatus& status) {
    json_.begin_object();
    text_or_null("path", status.path);
    json_.member("frames_written", status.frames_written);
    json_.member("frames_dropped", status.frames_dropped);
    json_.member("frames_withheld", status.frames_withheld).member("bytes", status.bytes);
    json_.member("files", status.files).member("failing", status.failing);
    text_or_null("last_error", status.last_error);
    json_.end_object();
  }

  void write(const Notice& notice) {
    json_.begin_object().member("time_us", notice.time.time_since_epoch().count());
    json_.member("level", notice.level == Notice::Level::warning ? "warning" : "info");
    json_.member("text", notice.text).end_object();
  }

  base::JsonWriter& json_;
  const dialect::Dialect& dialect_;
  Instant now_;
};

}  // namespace

void write_json(base::JsonWriter& json, const HubStatistics& hub, const dialect::Dialect& dialect) {
  StatisticsJson(json, dialect, hub.time).write(hub);
}

}  // namespace mavloom::node
