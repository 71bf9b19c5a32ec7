#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/log_stream/sender.hpp"
#include "node/endpoint/services.hpp"
#include "service/files/paths.hpp"

namespace mavloom::node {
namespace {

// Hands a file to a sender piece by piece, as far as the sender has room.
class LogFeed {
 public:
  LogFeed(const LogFeed&) = delete;
  LogFeed& operator=(const LogFeed&) = delete;
  virtual ~LogFeed() = default;

 protected:
  LogFeed(const EndpointServices& services, std::shared_ptr<service::Storage> storage,
          std::string name)
      : services_(services), storage_(std::move(storage)), name_(std::move(name)) {}

  /// Returns how many bytes from the start of `ahead` were taken.
  virtual std::size_t hand_over(wire::Bytes ahead, bool is_start) = 0;

  service::LogSenderHandlers handlers() {
    return {[this] { start(); }, [this] { feeding_ = {}; }};
  }

 private:
  static constexpr std::size_t block_bytes = std::size_t{1} << 17U;  // Any ULog record fits.

  void start() {
    auto opened = storage_->open(name_, service::Storage::Mode::read);
    if (!opened)
      return services_.warn(service::storage_failure("read", name_, opened.error()).message);
    file_ = std::move(*opened);
    offset_ = 0;
    feeding_ =
        services_.vehicle.hub().loop().every(std::chrono::milliseconds(50), [this] { feed(); });
  }

  void feed() {
    const auto count = file_->read(offset_, block_);
    if (!count) {
      services_.warn(service::storage_failure("read", name_, count.error()).message);
      feeding_ = {};
      return;
    }
    for (wire::Bytes ahead(block_.data(), *count); !ahead.empty();) {
      const std::size_t taken = hand_over(ahead, offset_ == 0);
      if (taken == 0) break;
      offset_ += taken;
      ahead = ahead.subspan(taken);
    }
  }

  const EndpointServices& services_;
  std::shared_ptr<service::Storage> storage_;
  std::string name_;
  std::unique_ptr<service::StorageFile> file_;
  std::uint64_t offset_ = 0;
  std::vector<std::uint8_t> block_ = std::vector<std::uint8_t>(block_bytes);
  Subscription feeding_;
};

class UlogFeed final : public LogFeed {
 public:
  static constexpr const char* file_name = "stream.ulg";

  UlogFeed(const EndpointServices& services, std::shared_ptr<service::Storage> storage)
      : LogFeed(services, std::move(storage), file_name),
        sender_(services.vehicle.host(), services.vehicle.commands(), handlers()) {}

 private:
  // Unlike a live log, a file can wait for the link, so every record is sent with an
  // acknowledgement.
  std::size_t hand_over(wire::Bytes ahead, bool is_start) override {
    constexpr std::size_t file_header = 16;
    constexpr std::size_t record_header = 3;
    if (ahead.size() < record_header) return 0;
    const std::size_t size = is_start ? file_header : record_header + ahead[0] + 256U * ahead[1];
    const bool is_taken = size <= ahead.size() &&
                          sender_.write(ahead.first(size), service::UlogSender::Delivery::sure);
    return is_taken ? size : 0;
  }

  service::UlogSender sender_;
};

class DataflashFeed final : public LogFeed {
 public:
  static constexpr const char* file_name = "stream.bin";

  DataflashFeed(const EndpointServices& services, std::shared_ptr<service::Storage> storage)
      : LogFeed(services, std::move(storage), file_name),
        sender_(services.vehicle.host(), handlers()) {}

 private:
  std::size_t hand_over(wire::Bytes ahead, bool /*is_start*/) override {
    return sender_.write(ahead) ? ahead.size() : 0;
  }

  service::RemoteLogSender sender_;
};

template <class Feed>
void feed_if_present(EndpointServices& services, const std::shared_ptr<service::Storage>& storage) {
  if (storage->open(Feed::file_name, service::Storage::Mode::read))
    services.keep<Feed>(services, storage);
}

}  // namespace

Result<> serve_log_streams(EndpointServices& services) {
  if (services.settings.folder.empty()) return {};
  return service::open_folder_storage(services.settings.folder).map([&](const auto& storage) {
    feed_if_present<UlogFeed>(services, storage);
    feed_if_present<DataflashFeed>(services, storage);
  });
}

}  // namespace mavloom::node
