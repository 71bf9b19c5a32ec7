#include "mavloom/service/metadata/client.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/messages/component_information.hpp"
#include "mavloom/messages/component_metadata.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/metadata/cache.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

using autopilot::MetadataFile;

class MetadataFetchTask final : public Task<std::string> {
 public:
  MetadataFetchTask(Host& host, const Peer& peer, msg::CompMetadataType type,
                    std::optional<Duration> download_limit, Callbacks<std::string> callbacks)
      : Task(host, peer, {}, std::move(callbacks), "metadata"),
        wanted_(type),
        download_limit_(download_limit) {}

 private:
  void on_start() override { ask_for(msg::ComponentMetadata::message_spec.id); }

  void ask_for(wire::MessageId id) {
    note_progress();
    const auto on_answer = [this, id](const Outcome<wire::FrameBuffer>& answer) {
      if (answer) return take_answer(answer.value.frame());
      if (answer.cause == FailureKind::no_answer) return on_deadline();
      // PX4 before 1.14 knows only the older message.
      if (id == msg::ComponentMetadata::message_spec.id)
        return ask_for(msg::ComponentInformation::message_spec.id);
      finish(failed(FailureKind::unsupported, to_text(peer()) + " serves no metadata"));
    };
    adopt(CommandClient(host(), peer()).request_message(id, {on_answer}));
  }

  void take_answer(wire::Frame frame) {
    MetadataFile general;
    if (const auto metadata = frame.as<msg::ComponentMetadata>()) {
      general = {.uri = std::string(metadata->uri.view()), .crc = metadata->file_crc};
    } else if (const auto information = frame.as<msg::ComponentInformation>()) {
      general = {.uri = std::string(information->general_metadata_uri.view()),
                 .crc = information->general_metadata_file_crc};
    }
    if (general.crc == 0U) general.crc.reset();
    obtain(std::move(general));
  }

  void obtain(MetadataFile file) {
    for (const auto& crc : {file.crc, file.fallback_crc}) {
      if (const auto cached = crc ? host().metadata_cache().find(*crc) : std::nullopt)
        return take_file(file.type, *cached);
    }
    auto location = autopilot::parse_ftp_uri(file.uri);
    if (!location) {
      location = autopilot::parse_ftp_uri(file.fallback_uri);
      if (!location) return finish(not_served(file));
      file.crc = file.fallback_crc;
    }
    download(file, *location);
  }

  Completion not_served(const MetadataFile& file) const {
    std::string message = fmt::format("{} does not serve its {} itself, but names '{}'",
                                      to_text(peer()), title(file.type), shown(file.uri));
    if (file.crc)
      message += "; save that in the metadata cache as " + MetadataCache::name_for(*file.crc);
    return failed(FailureKind::unsupported, std::move(message));
  }

  void download(const MetadataFile& file, const autopilot::FtpLocation& location) {
    note_progress();
    is_downloading_ = true;
    limit_ends_ = never;
    received_ = 0;
    Peer server = peer();
    server.address.component = location.component.value_or(server.component());
    const auto on_done = [this, file](const Outcome<std::vector<std::uint8_t>>& read) {
      if (!read) return finish(failed(read.cause, shown(read.message)));
      take_download(file, {read.value.begin(), read.value.end()});
    };
    const auto on_progress = [this, type = file.type, begun = now()](Progress step) {
      if (step.total > autopilot::max_metadata_bytes) {
        return finish(failed(FailureKind::bad_reply,
                             fmt::format("the {} is larger than the limit of {} MiB", title(type),
                                         autopilot::max_metadata_bytes >> 20U)));
      }
      if (std::exchange(received_, step.done) != step.done) note_progress();
      apply_limit(step, begun);
      report(step);
    };
    // If the file's checksum is known, the server's CRC32 is not needed.
    FtpClient ftp(host(), server, {.verify = !file.crc, .resume = false});
    adopt(ftp.read(location.path, {on_done, on_progress}));
  }

  // A small rest is waited for however long it takes, since on a lossy link its time goes into
  // repeats, and says nothing about the link's pace.
  void apply_limit(Progress step, Instant begun) {
    constexpr std::uint64_t small_rest_bytes = 4096;
    limit_ends_ = never;
    if (!download_limit_ || step.total < step.done + small_rest_bytes) return;
    limit_ends_ = later(begun, *download_limit_);
    // The first second and the first few messages are too little to judge the pace by.
    constexpr double shortest_sample_s = 1;
    constexpr std::uint64_t smallest_sample_bytes = 1024;
    const double spent_s = to_seconds(now() - begun);
    if (spent_s < shortest_sample_s || step.done < smallest_sample_bytes) return;
    const double share = static_cast<double>(step.done) / static_cast<double>(step.total);
    if (spent_s / share > to_seconds(*download_limit_)) give_up_for_pace();
  }

  void give_up_for_pace() {
    finish(failed(FailureKind::busy, fmt::format("the {} of {} is slow to fetch on this link",
                                                 title(wanted_), to_text(peer()))));
  }

  void take_download(const MetadataFile& file, const std::string& bytes) {
    if (file.crc) {
      if (!autopilot::matches_crc(bytes, *file.crc)) {
        return finish(failed(
            FailureKind::mismatch,
            fmt::format("the {} of {} fails its checksum", title(file.type), to_text(peer()))));
      }
      (void)host().metadata_cache().keep(*file.crc, bytes);
    }
    take_file(file.type, bytes);
  }

  void take_file(msg::CompMetadataType type, const std::string& bytes) {
    if (type == wanted_) {
      Result<std::string> json = autopilot::unpack_metadata(bytes);
      if (!json) return finish(failed(FailureKind::bad_reply, json.error().message));
      return finish(confirmed(), std::move(*json));
    }
    const auto files = autopilot::read_general_metadata(bytes);
    if (!files) return finish(failed(FailureKind::bad_reply, files.error().message));
    const auto found = std::ranges::find(*files, wanted_, &MetadataFile::type);
    if (found != files->end()) return obtain(*found);
    finish(failed(FailureKind::not_found,
                  fmt::format("{} has no {}", to_text(peer()), title(wanted_))));
  }

  void note_progress() {
    constexpr int tries_to_wait_for = 6;
    const Duration wait =
        std::max(MetadataClient::stall_time, tries_to_wait_for * round_trip().timeout());
    give_up_at_ = now() + std::min(wait, host().patience());
  }

  Instant deadline() const override { return std::min(give_up_at_, limit_ends_); }

  void on_deadline() override {
    if (now() >= limit_ends_) return give_up_for_pace();
    finish(failed(FailureKind::no_answer,
                  to_text(peer()) + (is_downloading_
                                         ? " did not send its metadata, and may be busy with a file"
                                         : " did not say where its metadata is")));
  }

  static std::string title(msg::CompMetadataType type) {
    return in_words(type, "COMP_METADATA_TYPE_") + " metadata";
  }

  static std::string shown(std::string_view text) {
    constexpr std::size_t max_shown_bytes = 400;
    return base::printable(text.substr(0, max_shown_bytes));
  }

  msg::CompMetadataType wanted_;
  std::optional<Duration> download_limit_;
  Instant limit_ends_ = never;
  Instant give_up_at_ = never;
  bool is_downloading_ = false;
  std::uint64_t received_ = 0;
};

}  // namespace

Operation MetadataClient::fetch(msg::CompMetadataType type,
                                Callbacks<std::string> callbacks) const {
  return host_->start(std::make_unique<MetadataFetchTask>(*host_, peer_, type, download_limit_,
                                                          std::move(callbacks)));
}

Operation MetadataClient::fetch_events(Callbacks<autopilot::EventCatalogue> callbacks) const {
  auto on_done = [then = std::move(callbacks.on_done)](const Outcome<std::string>& json) {
    if (!then) return;
    if (!json) return then({Completion(json)});
    const auto catalogue = autopilot::EventCatalogue::read(json.value);
    if (!catalogue) return then({failed(FailureKind::bad_reply, catalogue.error().message)});
    then({confirmed(), *catalogue});
  };
  return fetch(msg::CompMetadataType::events,
               {std::move(on_done), std::move(callbacks.on_progress)});
}

}  // namespace mavloom::service
