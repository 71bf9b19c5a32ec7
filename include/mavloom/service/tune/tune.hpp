#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/outcome.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

class CommandServer;

struct Note {
  double frequency_hz = 0;  ///< 0 for a rest.
  Duration sound{};
  Duration silence{};  ///< After the sound.
  double volume = 1;
};

struct Tune {
  std::vector<Note> notes;
  bool repeats = false;
};

/// Reads QBasic's PLAY notation, such as "T180 O3 L8 CDE", with MML's R and V too. As on both
/// autopilots, the A of octave 2 is 440 Hz and MB repeats. An error names the place.
Result<Tune> parse_tune(std::string_view text);

enum class TuneMessage : std::uint8_t {
  play_tune,     ///< Up to 230 characters. The only one that ArduPilot takes; it plays 99.
  play_tune_v2,  ///< Up to 247.
};

/// Checks a tune and sends it once, to one system. Nothing acknowledges it, so the best verdict is
/// unconfirmed.
Completion play_tune(Host& host, const Peer& peer, std::string_view text, TuneMessage message);

/// As `play_tune`, but it refuses what this autopilot would ignore (`FailureKind::unsupported`) or
/// cut short (`FailureKind::bad_request`). Without a `message`, it picks one that is taken.
Completion play_supported_tune(Host& host, const RemoteComponent& vehicle, std::string_view text,
                               std::optional<TuneMessage> message = {});

/// Hands the program the tunes of both messages, or why one cannot be read.
class TuneServer final : public Service {
 public:
  using Handler = std::function<void(const Result<Tune>&, const Peer& from)>;

  /// It provides SUPPORTED_TUNES through `commands`, which must outlive it.
  TuneServer(Host& host, CommandServer& commands, Handler handler);
  ~TuneServer() override;

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;

  CommandServer& commands_;
  Handler handler_;
};

}  // namespace mavloom::service
