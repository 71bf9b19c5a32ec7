#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "link/system/polling_loop.hpp"
#include "link/system/send_queue.hpp"
#include "os/datagram_io.hpp"

namespace mavloom::link {

class UdpSocket;

/// A remote address, and what waits to be sent there.
class UdpPeer : public Peer, public std::enable_shared_from_this<UdpPeer> {
 public:
  UdpPeer(UdpSocket& socket, const os::DatagramPath& first_path)
      : path(first_path), socket_(socket) {}

  bool send(wire::Bytes frame) override;
  std::size_t refused_bytes() const override { return is_refused_ ? queue_.size() : 0; }

  os::DatagramPath path;
  /// Null for a peer that was turned away or forgotten.
  PeerListener* listener = nullptr;

 protected:
  /// Called as a frame enters an empty queue.
  virtual void before_sending() {}

 private:
  friend class UdpSocket;

  void report();

  UdpSocket& socket_;
  SendQueue queue_;
  bool is_refused_ = false;
  bool is_report_due_ = false;
  std::size_t unsent_ = 0;
  int unsent_error_ = 0;
};

/// Reads a bound socket, and writes the queues of all its peers together.
class UdpSocket {
 public:
  UdpSocket(PollingLoop& loop, os::DatagramSocket socket, bool coalesce,
            std::function<void(const os::Datagram&)> on_datagram);
  UdpSocket(const UdpSocket&) = delete;
  UdpSocket& operator=(const UdpSocket&) = delete;
  ~UdpSocket();

  void start_reading() { watch_->await_readable(); }
  std::uint16_t port() const { return port_; }

 private:
  friend class UdpPeer;
  using Peers = std::vector<std::shared_ptr<UdpPeer>>;

  void read();
  void flush();
  void write();
  void gather();
  void reject(UdpPeer& peer, int error);
  void request_report(UdpPeer& peer);

  os::DatagramIo& io_;
  os::DatagramSocket socket_;
  std::uint16_t port_;
  std::size_t max_datagram_size_;
  bool may_segment_;
  bool is_blocked_ = false;
  std::function<void(const os::Datagram&)> on_datagram_;
  Peers waiting_;  // These are exactly the peers whose queues are not empty.
  Peers reports_due_;
  std::vector<os::Datagram> batch_;
  std::vector<UdpPeer*> owners_;
  base::DeferredCall flush_;
  std::unique_ptr<os::ReadinessWatch> watch_;
};

}  // namespace mavloom::link
