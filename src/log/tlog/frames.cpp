#include "log/tlog/scanner.hpp"
#include "mavloom/log/tlog_frames.hpp"

namespace mavloom::log {

TlogFrames::TlogFrames(ByteSource& file, const wire::MessageTable& messages)
    : scanner_(std::make_unique<TlogScanner>(file, messages)) {}
TlogFrames::TlogFrames(TlogFrames&&) noexcept = default;
TlogFrames& TlogFrames::operator=(TlogFrames&&) noexcept = default;
TlogFrames::~TlogFrames() = default;

std::optional<TlogEntry> TlogFrames::next() { return scanner_->next(); }

bool is_tlog(ByteSource& file, const wire::MessageTable& messages) {
  return looks_like_tlog(Window(file), messages);
}

}  // namespace mavloom::log
