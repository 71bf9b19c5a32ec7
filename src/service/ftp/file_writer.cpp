#include "service/ftp/file_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "service/files/paths.hpp"

namespace mavloom::service {

FtpFileWriter::FtpFileWriter(FtpContext& context, FtpRequester& requester, Setup setup)
    : context_(context),
      requester_(requester),
      setup_(std::move(setup)),
      size_(setup_.file->size()),
      step_(context.options.chunk_size),
      window_(context.host.round_trip(context.server.address), ftp_window,
              [this](std::uint64_t offset, std::optional<std::uint16_t> repeated) {
                return send_chunk(offset, repeated ? *repeated : context_.sequence++);
              }) {}

void FtpFileWriter::resume() {
  if (size_ < min_resumed_bytes) return write();
  requester_.ask(FtpPacket::about(FtpOpcode::open_to_read, setup_.remote),
                 [this](const auto& reply) { sample_remote(reply); });
}

// The sample is the last chunk before the `max_lead` bytes that may have gaps.
void FtpFileWriter::sample_remote(const std::optional<FtpPacket>& opened) {
  if (!opened) return stop(ftp_failure(opened, "open " + setup_.remote));
  const std::uint64_t held = opened->number().value_or(0);
  if (held > size_ || held < max_lead + 2 * step_) return requester_.close([this] { write(); });
  const std::uint64_t kept = (held - max_lead) / step_ * step_;
  const FtpPacket ours = chunk_at(kept - step_);
  requester_.ask({.opcode = FtpOpcode::read, .size = ours.size, .offset = ours.offset},
                 [this, ours, kept](const auto& reply) {
                   const bool matches = reply && reply->is_ack() && reply->text() == ours.text();
                   requester_.close([this, at = matches ? kept : 0] { open_at(at); });
                 });
}

void FtpFileWriter::open_at(std::uint64_t offset) {
  kept_ = next_ = confirmed_bytes_ = offset;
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

std::uint16_t FtpFileWriter::send_chunk(std::uint64_t offset, std::uint16_t sequence) {
  FtpPacket packet = chunk_at(offset);
  packet.sequence = sequence;
  packet.session = requester_.session().value_or(0);
  if (read_error_ == 0) context_.send(packet);
  return sequence;
}

void FtpFileWriter::advance() {
  while (next_ < size_ && !window_.is_full() &&
         next_ + step_ <= window_.lowest_offset().value_or(next_) + max_lead) {
    window_.request(next_, context_.host.now());
    next_ += step_;
  }
  if (read_error_ != 0) return stop(storage_failure("read", setup_.local, read_error_));
  setup_.on_progress({confirmed_bytes_, size_});
  if (!window_.empty()) return;
  writing_since_.reset();
  requester_.close([this] { setup_.on_done(confirmed()); });
}

void FtpFileWriter::on_file_reply(const FtpPacket& reply) {
  const auto offset = window_.offset_of(reply.sequence - 1);
  if (!offset || reply.request != FtpOpcode::write) return;
  if (!reply.is_ack()) return stop(ftp_failure(reply, "write " + setup_.remote));
  const std::uint64_t size = std::min(step_, size_ - *offset);
  if (reply.number().value_or(size) < size) {
    return stop(failed(FailureKind::refused,
                       fmt::format("cannot write {}: the server's disk is full", setup_.remote)));
  }
  window_.answer(*offset, context_.host.now());
  confirmed_bytes_ += size;
  writing_since_ = context_.host.now();
  advance();
}

Instant FtpFileWriter::deadline() const {
  return std::min(window_.deadline(),
                  later(writing_since_.value_or(never), context_.host.patience()));
}

void FtpFileWriter::on_deadline() {
  const Instant now = context_.host.now();
  if (now >= later(writing_since_.value_or(never), context_.host.patience())) {
    return stop(ftp_failure(std::nullopt, "write " + setup_.remote));
  }
  window_.repeat_overdue(now);
  advance();
}

void FtpFileWriter::stop(const Completion& verdict) {
  writing_since_.reset();
  window_.drop_from(0);
  setup_.on_done(verdict);
}

}  // namespace mavloom::service
