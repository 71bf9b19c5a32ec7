#pragma once

#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <new>
#include <utility>

#include "os/datagram_io.hpp"
#include "os/posix/native_address.hpp"

// These turn datagrams into the `msghdr` of the system's calls, and back. They are inline because
// every routed frame passes through them.
namespace mavloom::os {

/// What a `msghdr` points at.
struct MessageParts {
  iovec data;
  NativeAddress remote;
  alignas(cmsghdr) std::array<std::uint8_t, 96> control;
};

template <class T>
void add_control(msghdr& header, MessageParts& parts, int level, int type, const T& value) {
  auto* entry = reinterpret_cast<cmsghdr*>(parts.control.data() + header.msg_controllen);
  std::memset(entry, 0, CMSG_SPACE(sizeof value));
  entry->cmsg_len = CMSG_LEN(sizeof value);
  entry->cmsg_level = level;
  entry->cmsg_type = type;
  std::memcpy(CMSG_DATA(entry), &value, sizeof value);
  header.msg_control = parts.control.data();
  header.msg_controllen += CMSG_SPACE(sizeof value);
}

inline void describe_message(msghdr& header, MessageParts& parts, const Datagram& datagram) {
  const auto& [remote, local] = *datagram.path;
  parts.data = {const_cast<std::uint8_t*>(datagram.bytes.data()), datagram.bytes.size()};
  header = {};
  if (remote.family != AddressFamily::none) {
    parts.remote = NativeAddress::of(remote);
    header.msg_name = &parts.remote;
    header.msg_namelen = parts.remote.size();
  }
  header.msg_iov = &parts.data;
  header.msg_iovlen = 1;
  if (local.family == AddressFamily::ipv6) {
    add_control(header, parts, IPPROTO_IPV6, IPV6_PKTINFO,
                in6_pktinfo{native_host<in6_addr>(local), local.zone});
  }
#ifdef IP_PKTINFO
  if (local.family == AddressFamily::ipv4) {
    add_control(header, parts, IPPROTO_IP, IP_PKTINFO,
                in_pktinfo{.ipi_spec_dst = native_host<in_addr>(local)});
  }
#endif
}

/// The address from which to answer a datagram.
inline SocketAddress local_address_of(msghdr& header) {
  SocketAddress local;
  for (cmsghdr* entry = CMSG_FIRSTHDR(&header); entry != nullptr;
       entry = CMSG_NXTHDR(&header, entry)) {
#ifdef IP_PKTINFO
    if (entry->cmsg_level == IPPROTO_IP && entry->cmsg_type == IP_PKTINFO) {
      in_pktinfo info;
      std::memcpy(&info, CMSG_DATA(entry), sizeof info);
      local = to_address(info.ipi_spec_dst);
    }
#endif
    if (entry->cmsg_level != IPPROTO_IPV6 || entry->cmsg_type != IPV6_PKTINFO) continue;
    in6_pktinfo info;
    std::memcpy(&info, CMSG_DATA(entry), sizeof info);
    if (IN6_IS_ADDR_MULTICAST(&info.ipi6_addr) || IN6_IS_ADDR_V4MAPPED(&info.ipi6_addr)) continue;
    local =
        to_address(info.ipi6_addr, IN6_IS_ADDR_LINKLOCAL(&info.ipi6_addr) ? info.ipi6_ifindex : 0);
  }
  return local;
}

/// Room for a batch of the largest datagrams, of which only the pages in use take memory.
class ReceiveBuffers {
 public:
  ReceiveBuffers()
      : memory_(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_NOHUGEPAGE
    madvise(memory_, size, MADV_NOHUGEPAGE);
#endif
  }
  ReceiveBuffers(const ReceiveBuffers&) = delete;
  ReceiveBuffers& operator=(const ReceiveBuffers&) = delete;
  ~ReceiveBuffers() { munmap(memory_, size); }

  void prepare(std::size_t slot, msghdr& header) {
    MessageParts& parts = parts_[slot];
    parts.data = {start_of(slot), slot_size};
    header = {};
    header.msg_name = &parts.remote;
    header.msg_namelen = sizeof parts.remote;
    header.msg_iov = &parts.data;
    header.msg_iovlen = 1;
    header.msg_control = parts.control.data();
    header.msg_controllen = parts.control.size();
  }

  void accept(std::size_t slot, msghdr& header, std::size_t length) {
    paths_[slot].remote = parts_[slot].remote.address();
    paths_[slot].local = local_address_of(header);
    datagrams_[slot] = {&paths_[slot], {start_of(slot), length}};
    has_large_datagram_ = has_large_datagram_ || length > usual_size;
  }

  std::span<const Datagram> first(std::size_t count) const { return {datagrams_.data(), count}; }

  void release() {
    if (std::exchange(has_large_datagram_, false)) madvise(memory_, size, MADV_DONTNEED);
  }

 private:
  static constexpr std::size_t usual_size = 8192;
  // If this were a power of two, all slots would compete for the same lines of the cache.
  static constexpr std::size_t slot_size = 65536 + 64;
  static constexpr std::size_t size = slot_size * DatagramIo::receive_batch;

  std::uint8_t* start_of(std::size_t slot) {
    return static_cast<std::uint8_t*>(memory_) + slot * slot_size;
  }

  void* memory_;
  bool has_large_datagram_ = false;
  std::array<MessageParts, DatagramIo::receive_batch> parts_{};
  std::array<DatagramPath, DatagramIo::receive_batch> paths_;
  std::array<Datagram, DatagramIo::receive_batch> datagrams_{};
};

}  // namespace mavloom::os
