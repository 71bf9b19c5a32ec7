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

/// Whether `between` keeps an earlier queued copy from replacing `piece`. It does if it has another
/// value of the same parameter, or may begin another file or log.
bool separates_pieces(wire::Frame between, wire::Frame piece);

/// Whether the frame may make queued pieces obsolete: it is a parameter's value outside the list,
/// or says that a file is no longer open.
bool may_outdate_pieces(wire::Frame frame);
/// Whether `frame`, for which `may_outdate_pieces` holds, makes the queued `piece` obsolete.
bool outdates_piece(wire::Frame frame, wire::Frame piece);

}  // namespace mavloom::schedule
