#include <netinet/udp.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "os/linux/fast_paths.hpp"
#include "os/posix/datagram_messages.hpp"
#include "os/posix/socket_calls.hpp"

namespace mavloom::os {
namespace {

// `recvmmsg` and `sendmmsg` move a whole batch in one call. Beyond that, a run of datagrams of one
// size for one peer goes down the network stack as one block, which the kernel cuts up at the
// bottom (UDP segmentation).
class BatchedDatagramIo final : public DatagramIo {
 public:
  std::optional<DatagramSocket> make_connected_copy(const DatagramSocket& socket,
                                                    const SocketAddress& remote) override {
    // The port is open to sharing only while the copy is bound, so no other program can take it.
    set_option(socket.handle(), SOL_SOCKET, SO_REUSEADDR, 1);
    auto copy = bind_socket(socket.local_address(), SOCK_DGRAM, true);
    set_option(socket.handle(), SOL_SOCKET, SO_REUSEADDR, 0);
    if (!copy) return std::nullopt;
    set_option(copy->get(), SOL_SOCKET, SO_REUSEADDR, 0);
    if (!connect_socket(copy->get(), remote)) return std::nullopt;
    return DatagramSocket(std::move(*copy));
  }

  bool can_segment(const DatagramSocket& socket) override {
    return set_option(socket.handle(), SOL_UDP, UDP_SEGMENT, 0);
  }

  std::span<const Datagram> receive(const DatagramSocket& socket) override {
    for (std::size_t i = 0; i < used_slots_; ++i) buffers_.prepare(i, incoming_[i].msg_hdr);
    used_slots_ =
        std::max(recvmmsg(socket.handle(), incoming_.data(), receive_batch, 0, nullptr), 0);
    for (std::size_t i = 0; i < used_slots_; ++i) {
      buffers_.accept(i, incoming_[i].msg_hdr, incoming_[i].msg_len);
    }
    return buffers_.first(used_slots_);
  }

  void release() override { buffers_.release(); }

  Sent send(const DatagramSocket& socket, std::span<const Datagram> datagrams,
            bool& may_segment) override {
    std::size_t count = 0;
    for (std::size_t next = 0; next < datagrams.size(); ++count) {
      const auto rest = datagrams.subspan(next);
      const auto run = rest.first(may_segment ? run_length(rest) : 1);
      address_run(outgoing_[count].msg_hdr, parts_[count], run);
      next += run.size();
      ends_[count] = next;
    }
    const int sent = send_messages(socket.handle(), count);
    if (sent > 0) return {ends_[sent - 1]};
    if (errno == ECONNREFUSED) return {};  // The refusal is of an earlier datagram.
    if (ends_[0] == 1 || would_block(errno)) return {0, errno};
    // If they can be sent one by one, it was segmenting that failed.
    bool segments = false;
    const Sent singly = send(socket, datagrams.first(ends_[0]), segments);
    may_segment = singly.count == 0;
    return singly;
  }

 private:
  int send_messages(int socket, std::size_t count) {
    const msghdr& first = outgoing_[0].msg_hdr;
    if (count > 1 || first.msg_controllen > 0) return sendmmsg(socket, outgoing_.data(), count, 0);
    // A lone frame is the usual case, and the plainest call is the quickest.
    const ssize_t size = sendto(socket, first.msg_iov->iov_base, first.msg_iov->iov_len, 0,
                                static_cast<const sockaddr*>(first.msg_name), first.msg_namelen);
    return size < 0 ? -1 : 1;
  }

  /// How many datagrams can be sent as one block: all have one size but the last, which may be
  /// shorter.
  static std::size_t run_length(std::span<const Datagram> datagrams) {
    constexpr std::size_t max_segments = 64;
    constexpr std::size_t max_segment_size = 1000;
    const Datagram& first = datagrams.front();
    const std::size_t size = first.bytes.size();
    if (size > max_segment_size) return 1;
    std::size_t length = 1;
    for (; length < std::min(datagrams.size(), max_segments); ++length) {
      const Datagram& next = datagrams[length];
      const bool follows = next.bytes.data() == first.bytes.data() + length * size;
      if (next.path != first.path || !follows || next.bytes.size() > size) break;
      if (next.bytes.size() < size) return length + 1;
    }
    return length;
  }

  static void address_run(msghdr& header, MessageParts& parts, std::span<const Datagram> run) {
    const auto first = run.front().bytes;
    const std::size_t size = (run.size() - 1) * first.size() + run.back().bytes.size();
    describe_message(header, parts, {run.front().path, {first.data(), size}});
    if (run.size() == 1) return;
    add_control(header, parts, SOL_UDP, UDP_SEGMENT, static_cast<std::uint16_t>(first.size()));
  }

  ReceiveBuffers buffers_;
  std::size_t used_slots_ = receive_batch;
  std::array<mmsghdr, receive_batch> incoming_{};
  std::array<mmsghdr, send_batch> outgoing_{};
  std::array<MessageParts, send_batch> parts_{};
  std::array<std::size_t, send_batch> ends_{};
};

}  // namespace

std::unique_ptr<DatagramIo> make_batched_datagram_io() {
  return std::make_unique<BatchedDatagramIo>();
}

}  // namespace mavloom::os
