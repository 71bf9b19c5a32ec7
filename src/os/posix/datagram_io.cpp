#include "os/datagram_io.hpp"

#include <cerrno>

#include "os/posix/datagram_messages.hpp"

#ifdef __linux__
#include "os/linux/fast_paths.hpp"
#endif

namespace mavloom::os {
namespace {

class SingleDatagramIo final : public DatagramIo {
 public:
  std::span<const Datagram> receive(const DatagramSocket& socket) override {
    std::size_t count = 0;
    for (msghdr header; count < receive_batch; ++count) {
      buffers_.prepare(count, header);
      const ssize_t length = recvmsg(socket.handle(), &header, 0);
      if (length < 0) break;
      buffers_.accept(count, header, length);
    }
    return buffers_.first(count);
  }

  void release() override { buffers_.release(); }

  Sent send(const DatagramSocket& socket, std::span<const Datagram> datagrams,
            bool& /*may_segment*/) override {
    for (std::size_t i = 0; i < datagrams.size(); ++i) {
      msghdr header;
      MessageParts parts;
      describe_message(header, parts, datagrams[i]);
      if (sendmsg(socket.handle(), &header, 0) < 0) return {i, errno};
    }
    return {datagrams.size()};
  }

 private:
  ReceiveBuffers buffers_;
};

}  // namespace

std::unique_ptr<DatagramIo> make_datagram_io([[maybe_unused]] bool portable) {
#ifdef __linux__
  if (!portable) return make_batched_datagram_io();
#endif
  return std::make_unique<SingleDatagramIo>();
}

}  // namespace mavloom::os
