#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/parameter/value.hpp"
#include "mavloom/service/store.hpp"

namespace mavloom::service {

struct ParameterServerOptions {
  /// State the same encoding in AUTOPILOT_VERSION's capabilities. Some stations go by the
  /// autopilot's type instead.
  ParameterEncoding encoding = ParameterEncoding::bytewise;
  /// Begins each list with `_HASH_CHECK`, as PX4 does.
  bool announces_hash = false;
  /// Is asked before a station's write takes effect. Returning false refuses the write.
  std::function<bool(const Parameter&)> accepts;
  /// A station's write has been stored and has taken effect.
  std::function<void(const Parameter&)> on_changed;
  /// The store could not be written. A station's write is then refused.
  std::function<void(const Error&)> on_error;
  /// For a simulator. As ArduPilot it is silent about a parameter that it lacks. As PX4 it refuses
  /// a write that names another type.
  autopilot::Family imitates = autopilot::Family::other;
};

/// What a station may write.
struct ParameterRules {
  bool read_only = false;
  std::optional<double> min;
  std::optional<double> max;
};

/// Serves parameters by the plain and the extended protocol; those that are text or 64 bits wide
/// only by the latter. A write is confirmed once it is stored, and every change is announced.
class ParameterServer {
 public:
  static constexpr std::size_t max_parameters = 32767;

  explicit ParameterServer(Host& host, ParameterServerOptions options = {});
  ~ParameterServer();

  /// Loads what was set in earlier runs, and keeps changes from now on. If it fails, the store is
  /// left untouched and unused. Call it once, before `set_booted`.
  [[nodiscard]] Result<> use_store(std::unique_ptr<Store> store);

  /// Adds a parameter. `initial` gives the type, and the value unless a stored one fits the type
  /// and the rules.
  [[nodiscard]] Result<> declare(const Parameter& initial, const ParameterRules& rules = {});

  /// Until this call stations get no answer, so that none sees half a list or a default that is
  /// about to be replaced. Lists that were asked for meanwhile are sent then.
  void set_booted();

  std::optional<ParameterValue> get(std::string_view name) const;
  std::vector<Parameter> all() const;

  /// Changes a value from the program, to which the rules do not apply. It takes effect at once,
  /// and is stored afterwards: `on_error` says if that fails.
  [[nodiscard]] Result<> set(std::string_view name, const ParameterValue& value);

 private:
  class Protocol;
  std::unique_ptr<Protocol> protocol_;
};

}  // namespace mavloom::service
