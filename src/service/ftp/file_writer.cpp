#include "service/ftp/file_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "service/files/paths.hpp"

namespace mavloom::service {
namespace {

// This allows 600 kB/s at a round trip of 100 ms.
constexpr std::size_t most_chunks_in_flight = 256;

// No write goes further than this past an unconfirmed one, so an interrupted upload has gaps only
// in its last `max_gap_bytes`. On a slow link they nearly always lie in its last
// `likely_gap_bytes`.
constexpr std::uint64_t max_lead_chunks = 4 * most_chunks_in_flight;
constexpr std::uint64_t max_gap_bytes = max_lead_chunks * FtpPacket::capacity;
constexpr std::uint64_t likely_gap_bytes = 8192;

}  // namespace

FtpFileWriter::FtpFileWriter(FtpContext& context, FtpRequester& requester, Setup setup)
    : context_(context),
      requester_(requester),
      setup_(std::move(setup)),
      size_(setup_.file->size()),
      step_(context.options.chunk_size),
      window_(context.host.round_trip(context.server.address), ftp_window, most_chunks_in_flight) {}

void FtpFileWriter::resume() {
  if (size_ < 2 * likely_gap_bytes) return write();
  requester_.ask(FtpPacket::about(FtpOpcode::open_to_read, setup_.remote),
                 [this](const auto& reply) { sample_remote(reply); });
}

// The sample is the last chunk that cannot be a gap, or else the first.
void FtpFileWriter::sample_remote(const std::optional<FtpPacket>& opened) {
  if (!opened) return stop(ftp_failure(opened, "open " + setup_.remote));
  const std::uint64_t held = opened->number().value_or(0);
  if (held > size_ || held < likely_gap_bytes + 2 * step_) {
    return requester_.close([this] { write(); });
  }
  const std::uint64_t kept = (held - likely_gap_bytes) / step_ * step_;
  gapless_ = (held - std::min(held, max_gap_bytes)) / step_ * step_;
  const FtpPacket ours = chunk_at(gapless_ - std::min(gapless_, step_));
  requester_.ask({.opcode = FtpOpcode::read, .size = ours.size, .offset = ours.offset},
                 [this, ours, kept](const auto& reply) {
                   const bool matches = reply && reply->is_ack() && reply->text() == ours.text();
                   requester_.close([this, at = matches ? kept : 0] { open_at(at, size_); });
                 });
}

void FtpFileWriter::repair() {
  if (gapless_ == kept_) return write();
  // Opening at 0 would empty the file, and the first chunk was the sample.
  gapless_ = std::max(gapless_, step_);
  open_at(gapless_, kept_);
}

void FtpFileWriter::open_at(std::uint64_t offset, std::uint64_t end) {
  kept_ = offset;
  end_ = end;
  next_chunk_ = offset / step_;
  confirmed_bytes_ = size_ - (end - offset);
  const bool had_touched = std::exchange(has_touched_, true);
  const FtpOpcode opcode = offset == 0 ? FtpOpcode::create : FtpOpcode::open_to_write;
  requester_.ask(FtpPacket::about(opcode, setup_.remote), [this, had_touched](const auto& reply) {
    if (reply && !reply->is_ack()) has_touched_ = had_touched;
    if (!reply || !reply->is_ack()) return stop(ftp_failure(reply, "create " + setup_.remote));
    writing_since_ = context_.host.now();
    advance();
  });
}

FtpPacket FtpFileWriter::chunk_at(std::uint64_t offset) {
  FtpPacket packet{.opcode = FtpOpcode::write,
                   .size = static_cast<std::uint8_t>(std::min(step_, size_ - offset)),
                   .offset = static_cast<std::uint32_t>(offset)};
  const auto count = setup_.file->read(offset, {packet.data.data(), packet.size});
  if (count != std::size_t{packet.size}) read_error_ = count ? EIO : count.error();
  return packet;
}

// Chunks take sequence numbers in a row, and keep them when they are repeated.
void FtpFileWriter::send_chunk(std::uint64_t chunk) {
  FtpPacket packet = chunk_at(chunk * step_);
  packet.sequence = static_cast<std::uint16_t>(context_.sequence - (next_chunk_ - chunk));
  packet.session = requester_.session().value_or(0);
  if (read_error_ == 0) context_.send(packet);
}

bool FtpFileWriter::may_send_new_chunk() const {
  return next_chunk_ * step_ < end_ &&
         next_chunk_ < window_.lowest_open().value_or(next_chunk_) + max_lead_chunks;
}

void FtpFileWriter::advance() {
  const Instant now = context_.host.now();
  while (const auto chunk = window_.take_repeat(now)) send_chunk(*chunk);
  while (window_.has_room(now) && may_send_new_chunk()) {
    window_.add(next_chunk_, now);
    send_chunk(next_chunk_);
    ++next_chunk_;
    ++context_.sequence;
  }
  if (read_error_ != 0) return stop(storage_failure("read", setup_.local, read_error_));
  setup_.on_progress({confirmed_bytes_, size_});
  if (!window_.empty()) return;
  writing_since_.reset();
  requester_.close([this] { setup_.on_done(confirmed()); });
}

void FtpFileWriter::on_file_reply(const FtpPacket& reply) {
  const auto chunks_back = static_cast<std::uint16_t>(context_.sequence - (reply.sequence - 1));
  const std::uint64_t chunk = next_chunk_ - chunks_back;
  if (reply.request != FtpOpcode::write || !window_.is_open(chunk)) return;
  if (!reply.is_ack()) return stop(ftp_failure(reply, "write " + setup_.remote));
  const std::uint64_t size = std::min(step_, size_ - chunk * step_);
  if (reply.number().value_or(size) < size) {
    return stop(failed(FailureKind::refused,
                       fmt::format("cannot write {}: the server's disk is full", setup_.remote)));
  }
  window_.answer(chunk, context_.host.now());
  confirmed_bytes_ += size;
  writing_since_ = context_.host.now();
  advance();
}

Instant FtpFileWriter::deadline() const {
  return std::min(window_.deadline(may_send_new_chunk()),
                  later(writing_since_.value_or(never), context_.host.patience()));
}

void FtpFileWriter::on_deadline() {
  const Instant now = context_.host.now();
  if (now >= later(writing_since_.value_or(never), context_.host.patience())) {
    return stop(ftp_failure(std::nullopt, "write " + setup_.remote));
  }
  advance();
}

void FtpFileWriter::stop(const Completion& verdict) {
  writing_since_.reset();
  window_.clear();
  setup_.on_done(verdict);
}

}  // namespace mavloom::service
