#include "service/ftp/listing.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "mavloom/autopilot/ftp.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::service {
namespace {

// A line is "Fname\tsize", perhaps followed by "\ttime". A folder's line begins with D, and may
// lack the numbers. They are read from the end, since the autopilots do not escape a tab in a name.
std::optional<FileEntry> parse_listing_line(std::string_view line) {
  if (line[0] != 'F' && line[0] != 'D') return std::nullopt;
  std::string_view name = line.substr(1);
  FileEntry entry{.is_folder = line[0] == 'D'};
  for (int numbers = 0; numbers < 2; ++numbers) {
    const std::size_t tab = name.rfind('\t');
    if (tab == std::string_view::npos) break;
    const auto number = base::parse_integer(name.substr(tab + 1));
    if (!number) break;
    entry.modified = static_cast<std::int64_t>(entry.size);
    entry.size = static_cast<std::uint64_t>(std::max<std::int64_t>(*number, 0));
    name = name.substr(0, tab);
  }
  if (name.empty() || name == "." || name == "..") return std::nullopt;
  entry.name = name;
  return entry;
}

class FtpListTask final : public FtpTask<FtpListing> {
 public:
  FtpListTask(std::shared_ptr<FtpContext> shared, std::string path, Callbacks<FtpListing> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)),
        path_(std::move(path)),
        opcode_(context().options.list_times ? FtpOpcode::list_with_times : FtpOpcode::list) {}

 private:
  void on_start() override {
    if (Completion fits = check_ftp_path(path_); !fits) return finish(std::move(fits));
    ask_page();
  }

  void ask_page() {
    requester().ask(FtpPacket::about(opcode_, path_, count_),
                    [this](const auto& reply) { take_page(reply); });
  }

  void take_page(const std::optional<FtpPacket>& reply) {
    const FtpError error = reply ? reply->error() : FtpError::none;
    if (opcode_ != FtpOpcode::list &&
        (error == FtpError::fail || error == FtpError::unknown_command)) {
      opcode_ = FtpOpcode::list;
      return ask_page();
    }
    const bool is_at_end = error == FtpError::end_of_file;
    if (!is_at_end && (!reply || !reply->is_ack())) {
      return finish(ftp_failure(reply, "list " + path_));
    }
    const std::uint32_t before = count_;
    if (!is_at_end) take_lines(reply->text());

    // PX4 gives an empty page for a name that is too long for a page. Two empty pages in a row end
    // the listing.
    const bool is_empty = !is_at_end && count_ == before;
    if (was_empty_ && !is_empty) omit("an entry whose name is too long");
    if (is_at_end || (was_empty_ && is_empty)) return conclude();
    was_empty_ = is_empty;
    if (is_empty) ++count_;
    if (count_ > FtpClient::max_entries) {
      return finish(failed(FailureKind::bad_reply, fmt::format("{} lists more than {} entries",
                                                               path_, FtpClient::max_entries)));
    }
    ask_page();
  }

  void take_lines(std::string_view page) {
    for (const std::string_view line : base::split(page, '\0')) {
      if (line.empty()) continue;
      ++count_;
      if (auto entry = parse_listing_line(line)) listing_.entries.push_back(std::move(*entry));
      if (line == "S" || line == "S." || line == "S..") {
        ++nameless_skips_;
      } else if (line[0] == 'S') {
        omit(fmt::format("'{}'", line.substr(1)));
      }
    }
  }

  void omit(std::string_view what) {
    listing_.omissions.push_back(
        fmt::format("{} holds {}, which the server cannot give", path_, what));
  }

  void conclude() {
    if (nameless_skips_ > autopilot::nameless_skips_in_any_folder) {
      omit(fmt::format("{} more, such as links or devices",
                       nameless_skips_ - autopilot::nameless_skips_in_any_folder));
    }
    finish(confirmed(), std::move(listing_));
  }

  std::string path_;
  FtpOpcode opcode_;
  std::uint32_t count_ = 0;
  std::size_t nameless_skips_ = 0;
  bool was_empty_ = false;
  FtpListing listing_;
};

}  // namespace

Operation start_ftp_listing(const std::shared_ptr<FtpContext>& context, std::string path,
                            Callbacks<FtpListing> callbacks) {
  return context->host.start(
      std::make_unique<FtpListTask>(context, std::move(path), std::move(callbacks)));
}

}  // namespace mavloom::service
