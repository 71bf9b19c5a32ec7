#pragma once

#include <span>

#include "report/answers/context.hpp"
#include "report/tracks.hpp"

namespace mavloom::reports {

/// Each session's whole track. The logs are read for them when they are first asked for.
std::span<const SessionTrack> kept_tracks(AnswerContext& context);

}  // namespace mavloom::reports
