#include <fmt/core.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/service/session.hpp"
#include "app/commands/service/transfer_text.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/node/ground/local_path.hpp"
#include "mavloom/service/ftp/client.hpp"

namespace mavloom::app {
namespace {

using service::FtpClient;
using service::Transferred;

class FtpList final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.text("FOLDER", "", path_, "On the vehicle (/)");
    arguments.flag("--times", options_.list_times, "Ask for times too, where the vehicle has them");
    arguments.flag("--json", is_json_, "Print JSON");
  }

  Outcome run_in(Session& session) override {
    FtpClient client(session.host(), session.peer(), options_);
    auto listed = session.await<std::vector<service::FileEntry>>(
        [&](const auto& then) { return client.list(path_, then); });
    if (!listed) return outcome_of(listed);
    if (!listed.message.empty()) warn(listed.message);
    std::ranges::sort(listed.value, {}, &service::FileEntry::name);
    return print_result(is_json_ ? as_json(listed.value) : as_text(listed.value));
  }

  static std::string as_text(const std::vector<service::FileEntry>& entries) {
    std::string text;
    for (const service::FileEntry& entry : entries) {
      text += fmt::format("{:>10}  {}{}{}\n", entry.is_folder ? "-" : std::to_string(entry.size),
                          entry.modified > 0 ? whole_seconds_text(entry.modified) + "  " : "",
                          base::printable(entry.name), entry.is_folder ? "/" : "");
    }
    return text;
  }

  static std::string as_json(const std::vector<service::FileEntry>& entries) {
    std::string text;
    base::JsonWriter json(text);
    json.begin_object().key("entries").begin_array();
    for (const service::FileEntry& entry : entries) {
      json.begin_object().member("name", entry.name).member("folder", entry.is_folder);
      json.member("size", entry.is_folder ? std::nullopt : std::optional(entry.size));
      json.member("time_s", entry.modified > 0 ? std::optional(entry.modified) : std::nullopt)
          .end_object();
    }
    json.end_array().end_object();
    return text + '\n';
  }

  std::string path_ = "/";
  service::FtpOptions options_;
  bool is_json_ = false;
};

class FtpCopy : public ServiceCommand {
 protected:
  void declare_options(Arguments& arguments) {
    arguments.flag("-r,--recursive", is_recursive, "Copy a folder and all below it");
    arguments.integer("--chunk", "BYTES", chunk_size_, 1, 239, "File bytes in a message (239)");
    arguments.flag("--no-verify", skips_verifying_, "Do not compare CRC32s, and do not resume");
    arguments.flag("--no-resume", skips_resuming_, "Copy everything, whatever is there already");
    overwrite_.declare(arguments);
  }

  // A folder that is fetched again and again must not stop at a name that the vehicle has reused.
  FtpClient make_client(Session& session) const {
    using service::IfDifferent;
    const IfDifferent safely = is_recursive ? IfDifferent::keep_both : IfDifferent::refuse;
    return {session.host(),
            session.peer(),
            {.chunk_size = chunk_size_,
             .verify = !skips_verifying_,
             .resume = !skips_resuming_,
             .if_different = overwrite_.overwrites() ? IfDifferent::replace : safely,
             .force = is_forced}};
  }

  Result<> open_local() {
    return node::open_local_path(local).map(
        [&](node::LocalPath opened) { place = std::move(opened); });
  }

  std::string local;
  std::string remote;
  node::LocalPath place;
  bool is_recursive = false;
  bool is_forced = false;

 private:
  std::uint8_t chunk_size_ = service::FtpOptions().chunk_size;
  bool skips_verifying_ = false;
  bool skips_resuming_ = false;
  OutputOption overwrite_;
};

class FtpGet final : public FtpCopy {
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.text("REMOTE", "", remote, "On the vehicle").required();
    arguments.text("LOCAL", "", local,
                   "The copy, a folder to put a file in, or - for standard output");
    declare_options(arguments);
  }

  Outcome prepare() override {
    if (local == "-") return is_recursive ? wrong_usage({"a folder cannot be printed"}) : done();
    const Result<std::string> path = node::download_path(remote, local, is_recursive);
    if (!path) return wrong_usage(path.error());
    local = *path;
    return done_unless(open_local());
  }

  Outcome run_in(Session& session) override {
    FtpClient client = make_client(session);
    if (local == "-") {
      const auto read = session.await<std::vector<std::uint8_t>>(
          [&](const auto& then) { return client.read(remote, then); }, remote,
          ProgressBar::Unit::bytes);
      const Outcome outcome = outcome_of(read);
      return read ? print_result(std::string(read.value.begin(), read.value.end())) : outcome;
    }
    const auto download = is_recursive ? &FtpClient::download_folder : &FtpClient::download;
    const auto begin = [&](const auto& then) {
      return (client.*download)(remote, place.storage, place.name, then);
    };
    return transfer_outcome(session.await<Transferred>(begin, remote, ProgressBar::Unit::bytes),
                            local);
  }
};

class FtpPut final : public FtpCopy {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    arguments.text("LOCAL", "", local, "On this computer").required();
    arguments.text("REMOTE", "", remote, "The copy, or with a closing / a folder to put it in");
    declare_options(arguments);
    arguments.flag("--force", is_forced, "Also to @PARAM or @MISSION, which nothing confirms");
  }

  Outcome prepare() override {
    const Result<> readable = open_local().and_then([&] { return node::check_readable(place); });
    if (!readable) return failed(readable.error());
    const bool is_folder = node::is_local_folder(local);
    if (is_folder && !is_recursive) return wrong_usage(local + " is a folder: add -r");
    is_recursive = is_folder;
    remote = node::upload_path(place, remote);
    return done();
  }

  Outcome run_in(Session& session) override {
    FtpClient client = make_client(session);
    const auto upload = is_recursive ? &FtpClient::upload_folder : &FtpClient::upload;
    const auto begin = [&](const auto& then) {
      return (client.*upload)(place.storage, place.name, remote, then);
    };
    return transfer_outcome(session.await<Transferred>(begin, local, ProgressBar::Unit::bytes),
                            remote);
  }
};

class FtpCrc final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }
  void declare_own(Arguments& arguments) override {
    arguments.text("FILE", "", path_, "On the vehicle").required();
  }

  Outcome run_in(Session& session) override {
    FtpClient client(session.host(), session.peer());
    const auto crc =
        session.await<std::uint32_t>([&](const auto& then) { return client.crc32(path_, then); });
    return crc ? print_result(fmt::format("{:08x}\n", crc.value)) : outcome_of(crc);
  }

  std::string path_;
};

class FtpChange final : public ServiceCommand {
 public:
  enum class Kind { remove_file, make_folder, remove_folder, rename, truncate, reset };
  explicit FtpChange(Kind kind) : kind_(kind) {}

 private:
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    if (kind_ != Kind::reset) arguments.text("PATH", "", path_, "On the vehicle").required();
    if (kind_ == Kind::rename)
      arguments.text("NEW_PATH", "", new_path_, "On the vehicle").required();
    if (kind_ == Kind::rename) overwrite_.declare(arguments);
    if (kind_ == Kind::truncate)
      arguments.integer("SIZE", "", size_, 0, UINT32_MAX, "In bytes").required();
  }

  Outcome run_in(Session& session) override {
    FtpClient client(session.host(), session.peer(), {.if_different = if_different(overwrite_)});
    auto changed = session.await([&](const service::Callbacks<>& then) {
      if (kind_ == Kind::remove_file) return client.remove_file(path_, then);
      if (kind_ == Kind::make_folder) return client.make_folder(path_, then);
      if (kind_ == Kind::remove_folder) return client.remove_folder(path_, then);
      if (kind_ == Kind::rename) return client.rename(path_, new_path_, then);
      if (kind_ == Kind::truncate) return client.truncate(path_, size_, then);
      return client.reset(then);
    });
    if (changed.cause == service::FailureKind::mismatch) changed.message += overwrite_advice;
    return outcome_of(changed);
  }

  Kind kind_;
  OutputOption overwrite_;
  std::string path_;
  std::string new_path_;
  std::uint32_t size_ = 0;
};

std::unique_ptr<Command> make_ftp_change(FtpChange::Kind kind) {
  return std::make_unique<FtpChange>(kind);
}

}  // namespace

std::unique_ptr<Command> make_ftp_ls() { return std::make_unique<FtpList>(); }
std::unique_ptr<Command> make_ftp_get() { return std::make_unique<FtpGet>(); }
std::unique_ptr<Command> make_ftp_put() { return std::make_unique<FtpPut>(); }
std::unique_ptr<Command> make_ftp_crc() { return std::make_unique<FtpCrc>(); }
std::unique_ptr<Command> make_ftp_rm() { return make_ftp_change(FtpChange::Kind::remove_file); }
std::unique_ptr<Command> make_ftp_mkdir() { return make_ftp_change(FtpChange::Kind::make_folder); }
std::unique_ptr<Command> make_ftp_rmdir() {
  return make_ftp_change(FtpChange::Kind::remove_folder);
}
std::unique_ptr<Command> make_ftp_mv() { return make_ftp_change(FtpChange::Kind::rename); }
std::unique_ptr<Command> make_ftp_truncate() { return make_ftp_change(FtpChange::Kind::truncate); }
std::unique_ptr<Command> make_ftp_reset() { return make_ftp_change(FtpChange::Kind::reset); }

}  // namespace mavloom::app
