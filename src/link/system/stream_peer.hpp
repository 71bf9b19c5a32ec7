#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>

#include "link/system/reactor.hpp"
#include "link/system/send_queue.hpp"

namespace mavloom::link {

/// A stream of bytes on a descriptor that the derived class owns.
class StreamPeer : public Peer {
 public:
  /// Called from the loop after `on_closed`. It destroys the peer.
  using OnLost = std::function<void(const std::string& cause)>;

  /// Offers the peer to `listener`, and returns whether it was taken.
  bool introduce(TransportListener& listener);

  std::string address() const override { return address_; }
  bool send(wire::Bytes frame) override;
  std::size_t refused_bytes() const override { return is_refused_ ? queue_.size() : 0; }

 protected:
  struct Traits {
    std::size_t queue_limit;
    /// The cause that is given when the stream ends without an error.
    const char* ending;
  };

  StreamPeer(Reactor& reactor, int descriptor, std::string address, Traits traits, OnLost on_lost);

  /// Writes what can be written at once. The derived class calls this before it closes.
  void finish();

  virtual ssize_t write_some(wire::Bytes bytes) = 0;

 private:
  bool has_room_for(std::size_t size) const;
  void read();
  void flush();
  void write();
  void lose(int error);

  Reactor& reactor_;
  int descriptor_;
  std::string address_;
  Traits traits_;
  OnLost on_lost_;
  PeerListener* listener_ = nullptr;
  SendQueue queue_;
  bool is_blocked_ = false;
  bool is_refused_ = false;  // Until the listener has heard that the queue has drained.
  int write_error_ = 0;
  // The first `overdue_bytes_` of the queue have waited since `overdue_since_` or longer.
  std::size_t overdue_bytes_ = 0;
  Instant overdue_since_;
  Chore flush_;
  std::unique_ptr<Watch> watch_;
};

}  // namespace mavloom::link
