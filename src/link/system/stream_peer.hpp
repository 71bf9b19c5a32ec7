#pragma once

#include <functional>
#include <memory>
#include <string>

#include "link/system/polling_loop.hpp"
#include "link/system/send_queue.hpp"
#include "os/byte_stream.hpp"

namespace mavloom::link {

/// The peer at the other end of a TCP connection or a serial line. Destroying it writes what can be
/// written at once.
class StreamPeer : public Peer {
 public:
  /// Called from the loop after `on_closed`. It destroys the peer.
  using OnLost = std::function<void(const std::string& cause)>;

  struct Settings {
    std::size_t queue_limit;
    /// The cause that is given when the stream ends without an error.
    const char* ending;
  };

  /// `stream` must outlive the peer.
  StreamPeer(PollingLoop& loop, os::ByteStream& stream, std::string address, Settings settings,
             OnLost on_lost);
  ~StreamPeer() override;

  /// Offers the peer to `listener`, and returns whether it was taken.
  bool introduce(TransportListener& listener);

  std::string address() const override { return address_; }
  bool send(wire::Bytes frame) override;
  std::size_t refused_bytes() const override { return is_refused_ ? queue_.size() : 0; }
  std::size_t driver_bytes() const override { return stream_.unsent_bytes(); }

 private:
  bool has_room_for(std::size_t size) const;
  void read();
  void flush();
  void write();
  void lose(int error);

  PollingLoop& loop_;
  os::ByteStream& stream_;
  std::string address_;
  Settings settings_;
  OnLost on_lost_;
  PeerListener* listener_ = nullptr;
  SendQueue queue_;
  bool is_blocked_ = false;
  bool is_refused_ = false;  // It stays set until the listener is told that the queue drained.
  int write_error_ = 0;
  // The first `overdue_bytes_` of the queue have waited since `overdue_since_` or longer.
  std::size_t overdue_bytes_ = 0;
  Instant overdue_since_;
  base::DeferredCall flush_;
  std::unique_ptr<os::ReadinessWatch> watch_;
};

}  // namespace mavloom::link
