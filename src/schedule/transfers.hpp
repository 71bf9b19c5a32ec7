#pragma once

#include <cstdint>
#include <optional>

#include "mavloom/wire/frame.hpp"

// What a queue has to know of the frames in `Lane::transfer`.
namespace mavloom::schedule {

/// Frames with the same key are one transfer, and keep their order.
std::uint64_t transfer_key(wire::Frame frame);

/// Where the frame lies in its list, file or log. It is empty for a frame that is no such piece.
std::optional<std::uint64_t> position_in_transfer(wire::Frame frame);

/// Whether `piece` says again what `earlier`, of the same transfer, says.
bool repeats_piece(wire::Frame piece, wire::Frame earlier);

/// Whether a piece that waits before `between` can no longer stand for `piece`, since `between`
/// has another value of that parameter, or may begin another file or log.
bool separates_pieces(wire::Frame between, wire::Frame piece);

/// Whether it is a parameter's value outside the list, or says that a file is no longer open.
bool may_outdate_pieces(wire::Frame frame);
/// Whether such a frame makes a piece that waits wrong or useless.
bool outdates_piece(wire::Frame frame, wire::Frame piece);

}  // namespace mavloom::schedule
