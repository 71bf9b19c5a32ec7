#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <deque>

#include "service/files/paths.hpp"
#include "service/ftp/listing.hpp"
#include "service/ftp/requester.hpp"

namespace mavloom::service {
namespace {

// This task walks the whole tree first, so that progress has a total, and then copies the files.
class FtpFolderTask : public Task<Transferred> {
 public:
  FtpFolderTask(FtpClient client, std::shared_ptr<FtpContext> context,
                std::shared_ptr<Storage> storage, std::string local, std::string remote,
                Callbacks<Transferred> callbacks)
      : Task(context->host, context->server, {}, std::move(callbacks)),
        client_(std::move(client)),
        storage_(std::move(storage)),
        context_(std::move(context)),
        folders_{{std::move(local), std::move(remote)}} {}

 protected:
  struct Item {
    std::string local;
    std::string remote;
    std::uint64_t size = 0;
    std::size_t depth = 0;
  };

  /// Lists the original, makes the copy, and calls `add` or `pass_over`.
  virtual void enter(const Item& folder) = 0;
  virtual Operation copy(const Item& file, Callbacks<Transferred> callbacks) = 0;

  // Entries are sorted by name, so that X is fetched before a file called X.part, which its
  // download might take for its own part.
  void add(const Item& folder, FtpListing listing) {
    for (const std::string& omission : listing.omissions)
      note(failed(FailureKind::refused, omission));
    std::ranges::sort(listing.entries, {}, &FileEntry::name);
    for (const FileEntry& entry : listing.entries) {
      const Item item{join_path(folder.local, entry.name), join_path(folder.remote, entry.name),
                      entry.size, folder.depth + 1};
      if (!is_plain_name(entry.name)) {
        note(failed(FailureKind::bad_reply, fmt::format("{} lists '{}', which is no plain name",
                                                        folder.remote, entry.name)));
      } else if (item.depth > FtpClient::max_depth || ++items_ > FtpClient::max_entries) {
        return finish(
            failed(FailureKind::bad_request,
                   fmt::format("{} is beyond the limit of {} entries, {} folders deep", item.remote,
                               FtpClient::max_entries, FtpClient::max_depth)));
      } else {
        (entry.is_folder ? folders_ : files_).push_back(item);
        bytes_left_ += item.size;
      }
    }
    next();
  }

  /// Notes a failure and goes on, unless the remaining files would fail in the same way.
  void pass_over(const Completion& verdict) {
    if (verdict.cause == FailureKind::no_answer || verdict.cause == FailureKind::busy ||
        verdict.cause == FailureKind::cancelled) {
      return conclude(verdict);
    }
    note(verdict);
    next();
  }

  FtpClient& client() { return client_; }
  const std::shared_ptr<Storage>& storage() const { return storage_; }
  const std::shared_ptr<FtpContext>& context() const { return context_; }

 private:
  void on_start() override { next(); }

  // A transfer that is under way is cancelled and awaited, since only it knows how it ended.
  void on_cancel() override {
    is_cancelled_ = true;
    if (copying_.is_running()) return copying_.cancel();
    conclude(
        failed(FailureKind::cancelled, fmt::format("cancelled after {} files", result_.files)));
  }

  // The next step runs from the loop, since local failures would otherwise recurse without bound.
  void next() {
    is_due_ = true;
    reschedule();
  }
  Instant deadline() const override { return is_due_ ? Instant{} : never; }

  void on_deadline() override {
    is_due_ = false;
    auto& queue = folders_.empty() ? files_ : folders_;
    if (queue.empty()) return conclude(confirmed());
    if (is_cancelled_) return on_cancel();
    const Item item = std::move(queue.front());
    queue.pop_front();
    bytes_left_ -= item.size;
    if (&queue == &folders_) return enter(item);
    const auto on_progress = [this](Progress step) {
      report({result_.bytes + step.done, result_.bytes + step.total + bytes_left_});
    };
    copying_ = copy(item, {[this](const Outcome<Transferred>& done) { count(done); }, on_progress});
    adopt(copying_);
  }

  void count(const Outcome<Transferred>& done) {
    result_.files += done.value.files;
    result_.bytes += done.value.bytes;
    result_.kept_bytes += done.value.kept_bytes;
    result_.refused_files += done.value.refused_files;
    if (!done) return pass_over(done);
    if (!done.message.empty() && (remarks_.empty() || remarks_.back() != done.message)) {
      remarks_.push_back(done.message);
    }
    next();
  }

  void note(const Completion& trouble) {
    if (troubles_.empty()) first_cause_ = trouble.cause;
    troubles_.push_back(trouble.message);
  }

  void conclude(Completion verdict) {
    if (!verdict) {
      troubles_.insert(troubles_.begin(), verdict.message);
    } else if (!troubles_.empty()) {
      verdict = failed(first_cause_, "");
    }
    troubles_.insert(troubles_.end(), remarks_.begin(), remarks_.end());
    verdict.message = join_sentences(troubles_);
    finish(std::move(verdict), result_);
  }

  FtpClient client_;
  std::shared_ptr<Storage> storage_;
  std::shared_ptr<FtpContext> context_;
  std::deque<Item> folders_;
  std::deque<Item> files_;
  std::size_t items_ = 0;
  std::uint64_t bytes_left_ = 0;
  Transferred result_;
  Operation copying_;
  FailureKind first_cause_ = FailureKind::none;
  std::vector<std::string> troubles_;
  std::vector<std::string> remarks_;
  bool is_cancelled_ = false;
  bool is_due_ = false;
};

class FtpFolderDownload final : public FtpFolderTask {
 public:
  using FtpFolderTask::FtpFolderTask;

 private:
  void enter(const Item& folder) override {
    adopt(start_ftp_listing(context(), folder.remote, {[this, folder](const auto& listed) {
                              if (!listed) return pass_over(listed);
                              const auto made = storage()->make_folder(folder.local);
                              if (made || made.error() == EEXIST) return add(folder, listed.value);
                              pass_over(storage_failure("make", folder.local, made.error()));
                            }}));
  }

  Operation copy(const Item& file, Callbacks<Transferred> callbacks) override {
    return client().download(file.remote, storage(), file.local, std::move(callbacks));
  }
};

class FtpFolderUpload final : public FtpFolderTask {
 public:
  using FtpFolderTask::FtpFolderTask;

 private:
  void enter(const Item& folder) override {
    const auto entries = storage()->list(folder.local);
    if (!entries) return pass_over(storage_failure("list", folder.local, entries.error()));
    FtpListing listing{*entries};
    for (const std::string& name : storage()->list_others(folder.local)) {
      listing.omissions.push_back(join_path(folder.local, name) +
                                  " is a link or a device, and was not sent");
    }
    // Servers word "it exists" differently, so a listing decides.
    adopt(client().make_folder(
        folder.remote, {[this, folder, listing](const Outcome<>& made) {
          if (made) return add(folder, listing);
          if (made.cause == FailureKind::no_answer) return pass_over(made);
          adopt(client().list(folder.remote, {[this, folder, listing, made](const auto& listed) {
                                if (listed) return add(folder, listing);
                                pass_over(made);
                              }}));
        }}));
  }

  Operation copy(const Item& file, Callbacks<Transferred> callbacks) override {
    return client().upload(storage(), file.local, file.remote, std::move(callbacks));
  }
};

}  // namespace

Operation FtpClient::download_folder(std::string remote, std::shared_ptr<Storage> storage,
                                     std::string local, Callbacks<Transferred> callbacks) {
  return context_->host.start(
      std::make_unique<FtpFolderDownload>(*this, context_, std::move(storage), std::move(local),
                                          std::move(remote), std::move(callbacks)));
}

Operation FtpClient::upload_folder(std::shared_ptr<Storage> storage, std::string local,
                                   std::string remote, Callbacks<Transferred> callbacks) {
  return context_->host.start(std::make_unique<FtpFolderUpload>(*this, context_, std::move(storage),
                                                                std::move(local), std::move(remote),
                                                                std::move(callbacks)));
}

}  // namespace mavloom::service
