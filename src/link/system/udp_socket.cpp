#include "link/system/udp_socket.hpp"

#include <algorithm>
#include <cerrno>

#include "mavloom/base/text.hpp"

namespace mavloom::link {
namespace {

constexpr std::size_t coalesced_size = 1000;
constexpr std::size_t udp_queue_limit = 64 * 1024;
// A socket reads no more than this in one turn of the loop, so that the others get their turn.
constexpr std::size_t batches_per_turn = 4;
constexpr std::size_t bytes_per_turn = 16 * 1024;

}  // namespace

bool UdpPeer::send(wire::Bytes frame) {
  if (frame.empty()) return true;
  if (queue_.size() >= SendQueue::eager_size) socket_.write();
  if (queue_.size() + frame.size() > udp_queue_limit) return false;
  if (queue_.empty()) {
    before_sending();
    is_refused_ = is_refused_ || socket_.is_blocked_;
    socket_.waiting_.push_back(shared_from_this());
    socket_.flush_.request();
  }
  queue_.push(frame, socket_.max_datagram_size_);
  return true;
}

void UdpPeer::report() {
  is_report_due_ = false;
  if (const std::size_t frames = std::exchange(unsent_, 0); frames > 0 && listener != nullptr) {
    listener->on_unsent(frames, base::system_error_text(unsent_error_));
  }
  if (queue_.empty() && std::exchange(is_refused_, false) && listener != nullptr) {
    listener->on_drained();
  }
}

UdpSocket::UdpSocket(PollingLoop& loop, os::DatagramSocket socket, bool coalesce,
                     std::function<void(const os::Datagram&)> on_datagram)
    : io_(loop.datagram_io()),
      socket_(std::move(socket)),
      port_(socket_.local_address().port),
      max_datagram_size_(coalesce ? coalesced_size : 0),
      may_segment_(io_.can_segment(socket_)),
      on_datagram_(std::move(on_datagram)),
      flush_(loop.before_sleep(), [this] { flush(); }),
      watch_(loop.poller().watch(
          socket_.handle(), [this] { read(); },
          [this] {
            is_blocked_ = false;
            flush();
          })) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory throws.
UdpSocket::~UdpSocket() {
  is_blocked_ = false;
  write();
}

void UdpSocket::read() {
  watch_->await_readable();
  std::size_t bytes = 0;
  for (std::size_t batch = 0; batch < batches_per_turn && bytes < bytes_per_turn; ++batch) {
    const auto datagrams = io_.receive(socket_);
    for (const os::Datagram& datagram : datagrams) {
      bytes += datagram.bytes.size();
      on_datagram_(datagram);
    }
    if (datagrams.size() < os::DatagramIo::receive_batch) break;
  }
  io_.release();
}

void UdpSocket::flush() {
  write();
  for (const auto& peer : std::exchange(reports_due_, {})) peer->report();
}

void UdpSocket::write() {
  while (!is_blocked_ && !waiting_.empty()) {
    gather();
    const auto [count, error] = io_.send(socket_, batch_, may_segment_);
    for (std::size_t i = 0, bytes = 0; i < count; ++i) {
      bytes += batch_[i].bytes.size();
      if (i + 1 < count && owners_[i + 1] == owners_[i]) continue;
      owners_[i]->queue_.consume(std::exchange(bytes, 0));
    }
    is_blocked_ = os::would_block(error);
    if (error != 0 && !is_blocked_) reject(*owners_[count], error);
    std::erase_if(waiting_, [this](const auto& peer) {
      if (peer->queue_.empty() && peer->is_refused_) request_report(*peer);
      return peer->queue_.empty();
    });
    if (!is_blocked_) continue;
    for (const auto& peer : waiting_) peer->is_refused_ = true;
    std::ranges::rotate(waiting_, waiting_.begin() + 1);  // Another peer goes first next time.
    watch_->await_writable();
  }
}

void UdpSocket::gather() {
  batch_.clear();
  owners_.clear();
  for (const auto& peer : waiting_) {
    const std::uint8_t* start = peer->queue_.bytes().data();
    for (const SendQueue::Piece& piece : peer->queue_.pieces()) {
      if (batch_.size() == os::DatagramIo::send_batch) return;
      batch_.push_back({&peer->path, {start, piece.size}});
      owners_.push_back(peer.get());
      start += piece.size;
    }
  }
}

void UdpSocket::reject(UdpPeer& peer, int error) {
  const SendQueue::Piece piece = peer.queue_.pieces().front();
  peer.queue_.consume(piece.size);
  peer.unsent_ += piece.frames;
  // Without a route to the peer, the rest of its queue would fail as well.
  if (error == ENETUNREACH || error == EHOSTUNREACH) peer.unsent_ += peer.queue_.clear();
  peer.unsent_error_ = error;
  request_report(peer);
}

void UdpSocket::request_report(UdpPeer& peer) {
  if (!std::exchange(peer.is_report_due_, true)) reports_due_.push_back(peer.shared_from_this());
  flush_.request();
}

}  // namespace mavloom::link
