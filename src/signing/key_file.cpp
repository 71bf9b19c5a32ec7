#include "mavloom/signing/key_file.hpp"

#include <array>

#include "mavloom/signing/key.hpp"
#include "signing/reservation.hpp"

namespace mavloom::signing {
namespace {

wire::Timestamp to_timestamp(WallTime time) {
  return wire::timestamp_from_unix(time.time_since_epoch().count());
}

WallTime system_time() {
  return std::chrono::time_point_cast<WallTime::duration>(std::chrono::system_clock::now());
}

}  // namespace

struct KeyFile::Parts {
  Parts(const wire::Key& secret, wire::Timestamp stored)
      : key(secret), state(secret, sha256, streams, stored) {}

  void report() {
    if (reservation) reservation->advance(state.timestamp(), state.last_sent());
  }

  wire::Key key;
  std::array<wire::SignedStream, max_streams> streams;
  wire::SigningState state;
  std::optional<Reservation> reservation;
};

Result<KeyFile> KeyFile::open(const std::string& path, KeyFileOptions options) {
  const Result<wire::Key> key = read_key(path);
  if (!key) return fail(key.error());
  TimestampFile file(options.state_path.empty() ? path + ".timestamp" : options.state_path);
  const Result<wire::Timestamp> stored = file.read();
  if (!stored) return fail(stored.error());
  if (!options.clock) options.clock = system_time;
  auto parts = std::make_unique<Parts>(*key, *stored);
  parts->reservation.emplace(std::move(file), *stored,
                             [clock = std::move(options.clock)] { return to_timestamp(clock()); });
  return KeyFile(std::move(parts));
}

KeyFile KeyFile::in_memory(const wire::Key& key, wire::Timestamp stored) {
  return KeyFile(std::make_unique<Parts>(key, stored));
}

KeyFile::KeyFile(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
KeyFile::KeyFile(KeyFile&& other) noexcept = default;
KeyFile& KeyFile::operator=(KeyFile&& other) noexcept = default;
KeyFile::~KeyFile() = default;

wire::FrameBuffer KeyFile::sign(wire::Frame frame, std::uint8_t link_id, WallTime now) {
  const wire::Timestamp ceiling =
      parts_->reservation ? parts_->reservation->ceiling() : wire::max_timestamp;
  wire::FrameBuffer signed_frame = parts_->state.sign(frame, link_id, to_timestamp(now), ceiling);
  parts_->report();
  return signed_frame;
}

wire::Verdict KeyFile::verify(wire::Frame frame, WallTime now) {
  const wire::Verdict verdict = parts_->state.verify(frame, to_timestamp(now));
  parts_->report();
  return verdict;
}

std::optional<Error> KeyFile::state_error() const {
  return parts_->reservation ? parts_->reservation->error() : std::nullopt;
}

bool KeyFile::holds(const wire::Key& key) const { return key == parts_->key; }

}  // namespace mavloom::signing
