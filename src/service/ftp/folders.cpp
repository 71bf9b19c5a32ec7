#include <fmt/core.h>

#include <cerrno>
#include <deque>

#include "service/files/paths.hpp"
#include "service/ftp/conversation.hpp"
#include "service/ftp/file_crc.hpp"

namespace mavloom::service {
namespace {

// Walks the whole tree first, so that progress has a total, and then copies the files.
class FtpFolderTask : public Task<Transferred> {
 public:
  FtpFolderTask(FtpClient client, const FtpContext& context, std::shared_ptr<Storage> storage,
                std::string local, std::string remote, Callbacks<Transferred> callbacks)
      : Task(context.host, context.server, {}, std::move(callbacks)),
        client_(std::move(client)),
        storage_(std::move(storage)),
        may_keep_(context.options.resume && context.options.verify),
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

  void add(const Item& folder, const std::vector<FileEntry>& entries) {
    for (const FileEntry& entry : entries) {
      const Item item{join_path(folder.local, entry.name), join_path(folder.remote, entry.name),
                      entry.size, folder.depth + 1};
      if (!is_plain_name(entry.name)) {
        note(failed(Cause::bad_reply, fmt::format("{} lists '{}', which is no plain name",
                                                  folder.remote, entry.name)));
      } else if (item.depth > FtpClient::max_depth || ++items_ > FtpClient::max_entries) {
        return finish(
            failed(Cause::bad_request,
                   fmt::format("{} is beyond the limit of {} entries, {} folders deep", item.remote,
                               FtpClient::max_entries, FtpClient::max_depth)));
      } else {
        (entry.is_folder ? folders_ : files_).push_back(item);
        bytes_left_ += item.size;
      }
    }
    next();
  }

  /// Goes on, unless the rest would fail alike.
  void pass_over(const Verdict& verdict) {
    if (verdict.cause == Cause::no_answer || verdict.cause == Cause::busy) {
      return finish(verdict, result_);
    }
    note(verdict);
    next();
  }

  FtpClient& client() { return client_; }
  const std::shared_ptr<Storage>& storage() const { return storage_; }

 private:
  void on_start() override { next(); }
  void on_cancel() override {
    finish(failed(Cause::cancelled, fmt::format("cancelled after {} files", result_.files)),
           result_);
  }

  // By way of the loop, since local failures would otherwise nest without bound.
  void next() {
    is_due_ = true;
    reschedule();
  }
  Instant deadline() const override { return is_due_ ? Instant{} : never; }

  void on_deadline() override {
    is_due_ = false;
    auto& queue = folders_.empty() ? files_ : folders_;
    if (queue.empty()) {
      if (troubles_ > 1) first_trouble_.message += fmt::format(" (and {} more)", troubles_ - 1);
      return finish(troubles_ == 0 ? confirmed() : first_trouble_, result_);
    }
    const Item item = std::move(queue.front());
    queue.pop_front();
    bytes_left_ -= item.size;
    if (&queue == &folders_) return enter(item);
    keep_or_copy(item);
  }

  void keep_or_copy(const Item& item) {
    const auto file = storage_->open(item.local, Storage::Mode::read);
    if (!may_keep_ || !file || (*file)->size() != item.size) return start_copy(item);
    adopt(client_.crc32(item.remote, {[this, item, ours = FileCrc::of(**file)](const auto& theirs) {
                          if (!theirs || ours != theirs.value) return start_copy(item);
                          count({1, item.size, item.size});
                        }}));
  }

  void start_copy(const Item& item) {
    adopt(copy(item, {[this](const Outcome<Transferred>& done) {
                        if (!done) return pass_over(done);
                        count(done.value);
                      },
                      [this](Progress step) {
                        report(
                            {result_.bytes + step.done, result_.bytes + step.total + bytes_left_});
                      }}));
  }

  void count(const Transferred& file) {
    result_ = {result_.files + 1, result_.bytes + file.bytes, result_.kept_bytes + file.kept_bytes};
    next();
  }

  void note(const Verdict& trouble) {
    if (troubles_++ == 0) first_trouble_ = trouble;
  }

  FtpClient client_;
  std::shared_ptr<Storage> storage_;
  bool may_keep_;
  std::deque<Item> folders_;
  std::deque<Item> files_;
  std::size_t items_ = 0;
  std::uint64_t bytes_left_ = 0;
  Transferred result_;
  Verdict first_trouble_;
  std::size_t troubles_ = 0;
  bool is_due_ = false;
};

class FtpFolderDownload final : public FtpFolderTask {
 public:
  using FtpFolderTask::FtpFolderTask;

 private:
  void enter(const Item& folder) override {
    adopt(client().list(folder.remote, {[this, folder](const auto& listed) {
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
    // Servers word "it exists" differently, so a listing decides.
    adopt(client().make_folder(
        folder.remote, {[this, folder, entries](const Outcome<>& made) {
          if (made) return add(folder, *entries);
          if (made.cause == Cause::no_answer) return pass_over(made);
          adopt(client().list(folder.remote, {[this, folder, entries, made](const auto& listed) {
                                if (listed) return add(folder, *entries);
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
      std::make_unique<FtpFolderDownload>(*this, *context_, std::move(storage), std::move(local),
                                          std::move(remote), std::move(callbacks)));
}

Operation FtpClient::upload_folder(std::shared_ptr<Storage> storage, std::string local,
                                   std::string remote, Callbacks<Transferred> callbacks) {
  return context_->host.start(
      std::make_unique<FtpFolderUpload>(*this, *context_, std::move(storage), std::move(local),
                                        std::move(remote), std::move(callbacks)));
}

}  // namespace mavloom::service
