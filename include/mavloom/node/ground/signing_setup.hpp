#pragma once

#include <string>

#include "mavloom/node/ground.hpp"

// Both jobs need a disarmed vehicle at the other end of the link itself, as routers do not pass a
// key on. They run the loop, so they cannot be called from a callback.
namespace mavloom::node {

/// What the vehicle was seen to do afterwards, on the port that we reach it by.
struct SigningProof {
  bool signs = false;
  /// It answered an unsigned request. ArduPilot's first port, which is usually USB, always does.
  bool accepts_unsigned = false;
};

/// Gives the vehicle the key in `key_file`, and has the link use it from then on. The key travels
/// in clear, so use a wire. To replace a key, the link must have the old one. Make a file with
/// `signing::create_key_file`.
///
/// It is confirmed when the vehicle's frames verify under the key, it answers signed requests, and
/// it has been tried with unsigned ones. If it accepts those, the verdict has a remark.
service::Outcome<SigningProof> set_up_signing(Ground& ground,
                                              const service::RemoteComponent& vehicle,
                                              const std::string& key_file);

/// Takes the key from the vehicle and from the link, and leaves its file. It is confirmed when the
/// vehicle's frames are unsigned and it answers an unsigned request.
service::Outcome<SigningProof> remove_signing(Ground& ground,
                                              const service::RemoteComponent& vehicle);

}  // namespace mavloom::node
