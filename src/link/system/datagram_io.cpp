#include "link/system/datagram_io.hpp"

#include <netinet/udp.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

namespace mavloom::link {
namespace {

constexpr int receive_buffer_size = 2 << 20;

/// What a `msghdr` points at.
struct Envelope {
  iovec data;
  alignas(cmsghdr) std::array<std::uint8_t, 96> control;
};

template <class T>
void add_control(msghdr& header, Envelope& envelope, int level, int type, const T& value) {
  auto* entry = reinterpret_cast<cmsghdr*>(envelope.control.data() + header.msg_controllen);
  std::memset(entry, 0, CMSG_SPACE(sizeof value));
  entry->cmsg_len = CMSG_LEN(sizeof value);
  entry->cmsg_level = level;
  entry->cmsg_type = type;
  std::memcpy(CMSG_DATA(entry), &value, sizeof value);
  header.msg_control = envelope.control.data();
  header.msg_controllen += CMSG_SPACE(sizeof value);
}

void address_envelope(msghdr& header, Envelope& envelope, const Datagram& datagram) {
  const auto& [remote, local] = *datagram.path;
  envelope.data = {const_cast<std::uint8_t*>(datagram.bytes.data()), datagram.bytes.size()};
  header = {};
  if (remote.family() != AF_UNSPEC) {
    header.msg_name = const_cast<sockaddr*>(&remote.any);
    header.msg_namelen = remote.size();
  }
  header.msg_iov = &envelope.data;
  header.msg_iovlen = 1;
  if (local.family() == AF_INET6) {
    add_control(header, envelope, IPPROTO_IPV6, IPV6_PKTINFO,
                in6_pktinfo{local.v6.sin6_addr, local.v6.sin6_scope_id});
  }
#ifdef IP_PKTINFO
  if (local.family() == AF_INET) {
    add_control(header, envelope, IPPROTO_IP, IP_PKTINFO,
                in_pktinfo{.ipi_spec_dst = local.v4.sin_addr});
  }
#endif
}

/// The address from which to answer a datagram.
SocketAddress local_address_of(msghdr& header) {
  SocketAddress local;
  for (cmsghdr* entry = CMSG_FIRSTHDR(&header); entry != nullptr;
       entry = CMSG_NXTHDR(&header, entry)) {
#ifdef IP_PKTINFO
    if (entry->cmsg_level == IPPROTO_IP && entry->cmsg_type == IP_PKTINFO) {
      in_pktinfo info;
      std::memcpy(&info, CMSG_DATA(entry), sizeof info);
      local.v4 = {.sin_family = AF_INET, .sin_addr = info.ipi_spec_dst};
    }
#endif
    if (entry->cmsg_level != IPPROTO_IPV6 || entry->cmsg_type != IPV6_PKTINFO) continue;
    in6_pktinfo info;
    std::memcpy(&info, CMSG_DATA(entry), sizeof info);
    if (IN6_IS_ADDR_MULTICAST(&info.ipi6_addr) || IN6_IS_ADDR_V4MAPPED(&info.ipi6_addr)) continue;
    local.v6 = {.sin6_family = AF_INET6, .sin6_addr = info.ipi6_addr};
    if (IN6_IS_ADDR_LINKLOCAL(&info.ipi6_addr)) local.v6.sin6_scope_id = info.ipi6_ifindex;
  }
  return local;
}

/// Room for a batch of the largest datagrams, of which only the pages in use take memory.
class Inbox {
 public:
  Inbox() : room_(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (room_ == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_NOHUGEPAGE
    madvise(room_, size, MADV_NOHUGEPAGE);
#endif
  }
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() { munmap(room_, size); }

  void prepare(std::size_t slot, msghdr& header) {
    Envelope& envelope = envelopes_[slot];
    envelope.data = {start_of(slot), slot_size};
    header = {};
    header.msg_name = &paths_[slot].remote;
    header.msg_namelen = sizeof(SocketAddress);
    header.msg_iov = &envelope.data;
    header.msg_iovlen = 1;
    header.msg_control = envelope.control.data();
    header.msg_controllen = envelope.control.size();
  }

  void accept(std::size_t slot, msghdr& header, std::size_t length) {
    paths_[slot].local = local_address_of(header);
    datagrams_[slot] = {&paths_[slot], {start_of(slot), length}};
    is_swollen_ = is_swollen_ || length > usual_size;
  }

  std::span<const Datagram> first(std::size_t count) const { return {datagrams_.data(), count}; }

  void release() {
    if (std::exchange(is_swollen_, false)) madvise(room_, size, MADV_DONTNEED);
  }

 private:
  static constexpr std::size_t usual_size = 8192;
  // Not a power of two, or all slots would compete for the same lines of the cache.
  static constexpr std::size_t slot_size = 65536 + 64;
  static constexpr std::size_t size = slot_size * DatagramIo::receive_batch;

  std::uint8_t* start_of(std::size_t slot) {
    return static_cast<std::uint8_t*>(room_) + slot * slot_size;
  }

  void* room_;
  bool is_swollen_ = false;
  std::array<Envelope, DatagramIo::receive_batch> envelopes_{};
  std::array<DatagramPath, DatagramIo::receive_batch> paths_;
  std::array<Datagram, DatagramIo::receive_batch> datagrams_{};
};

class PortableIo final : public DatagramIo {
 public:
  std::span<const Datagram> receive(int socket) override {
    std::size_t count = 0;
    for (msghdr header; count < receive_batch; ++count) {
      inbox_.prepare(count, header);
      const ssize_t length = recvmsg(socket, &header, 0);
      if (length < 0) break;
      inbox_.accept(count, header, length);
    }
    return inbox_.first(count);
  }

  void release() override { inbox_.release(); }

  Sent send(int socket, std::span<const Datagram> datagrams, bool& /*may_segment*/) override {
    for (std::size_t i = 0; i < datagrams.size(); ++i) {
      msghdr header;
      Envelope envelope;
      address_envelope(header, envelope, datagrams[i]);
      if (sendmsg(socket, &header, 0) < 0) return {i, errno};
    }
    return {datagrams.size()};
  }

 private:
  Inbox inbox_;
};

#ifdef __linux__

class LinuxIo final : public DatagramIo {
 public:
  os::Descriptor connect_twin(int socket, const SocketAddress& remote) override {
    // The port can be shared only for this moment.
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    auto twin = bind_socket(SocketAddress::of_socket(socket), SOCK_DGRAM, true);
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, 0);
    if (!twin) return {};
    set_option(twin->get(), SOL_SOCKET, SO_REUSEADDR, 0);
    if (connect(twin->get(), &remote.any, remote.size()) != 0) return {};
    return std::move(*twin);
  }

  std::span<const Datagram> receive(int socket) override {
    for (std::size_t i = 0; i < used_slots_; ++i) inbox_.prepare(i, incoming_[i].msg_hdr);
    used_slots_ = std::max(recvmmsg(socket, incoming_.data(), receive_batch, 0, nullptr), 0);
    for (std::size_t i = 0; i < used_slots_; ++i) {
      inbox_.accept(i, incoming_[i].msg_hdr, incoming_[i].msg_len);
    }
    return inbox_.first(used_slots_);
  }

  void release() override { inbox_.release(); }

  Sent send(int socket, std::span<const Datagram> datagrams, bool& may_segment) override {
    std::size_t count = 0;
    for (std::size_t next = 0; next < datagrams.size(); ++count) {
      const auto rest = datagrams.subspan(next);
      const auto run = rest.first(may_segment ? run_length(rest) : 1);
      address_run(outgoing_[count].msg_hdr, envelopes_[count], run);
      next += run.size();
      ends_[count] = next;
    }
    const int sent = send_messages(socket, count);
    if (sent > 0) return {ends_[sent - 1]};
    if (errno == ECONNREFUSED) return {};  // That was about an earlier datagram.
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

  /// How many datagrams can go down the stack as one, to be cut apart at the bottom: all of one
  /// size but the last, which may be shorter.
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

  static void address_run(msghdr& header, Envelope& envelope, std::span<const Datagram> run) {
    const wire::Bytes first = run.front().bytes;
    const std::size_t size = (run.size() - 1) * first.size() + run.back().bytes.size();
    address_envelope(header, envelope, {run.front().path, {first.data(), size}});
    if (run.size() == 1) return;
    add_control(header, envelope, SOL_UDP, UDP_SEGMENT, static_cast<std::uint16_t>(first.size()));
  }

  Inbox inbox_;
  std::size_t used_slots_ = receive_batch;
  std::array<mmsghdr, receive_batch> incoming_{};
  std::array<mmsghdr, send_batch> outgoing_{};
  std::array<Envelope, send_batch> envelopes_{};
  std::array<std::size_t, send_batch> ends_{};
};

#endif

}  // namespace

std::unique_ptr<DatagramIo> make_datagram_io([[maybe_unused]] bool portable) {
#ifdef __linux__
  if (!portable) return std::make_unique<LinuxIo>();
#endif
  return std::make_unique<PortableIo>();
}

void prepare_to_receive(int socket, bool wants_local_address) {
  set_option(socket, SOL_SOCKET, SO_RCVBUF, receive_buffer_size);
#ifdef SO_RCVBUFFORCE
  set_option(socket, SOL_SOCKET, SO_RCVBUFFORCE, receive_buffer_size);  // Needs privilege.
#endif
  if (!wants_local_address) return;
  set_option(socket, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
#ifdef IP_PKTINFO
  set_option(socket, IPPROTO_IP, IP_PKTINFO, 1);
#endif
}

bool can_segment([[maybe_unused]] int socket) {
#ifdef __linux__
  return set_option(socket, SOL_UDP, UDP_SEGMENT, 0);
#else
  return false;
#endif
}

}  // namespace mavloom::link
