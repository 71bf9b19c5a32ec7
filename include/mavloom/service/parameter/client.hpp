#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"
#include "mavloom/service/parameter/value.hpp"

namespace mavloom::service {

struct ParameterOptions {
  /// If this is empty, the encoding is found from the capability flags, else from the autopilot's
  /// type, else from what its values prove.
  std::optional<ParameterEncoding> encoding;
  /// Downloads ArduPilot's param.pck if it is there: it is quicker, and exact for large integers.
  bool use_packed = true;
  /// Uses the PARAM_EXT messages, which cameras speak.
  bool extended = false;
  /// Also writes NaN, and parameters that erase a stored list or the other parameters, such as
  /// FENCE_TOTAL.
  bool force = false;
  /// Asks for the defaults in ArduPilot's param.pck, which makes it a little longer.
  bool with_defaults = false;
};

struct ParameterList {
  std::vector<Parameter> parameters;  ///< In the vehicle's order.
  std::optional<std::uint32_t> hash;  ///< PX4's `_HASH_CHECK`.
  /// The default of each of `parameters`, in the same order. It is empty unless the vehicle gave
  /// them: see `ParameterOptions::with_defaults`.
  std::vector<ParameterValue> defaults;
};

struct ParameterContext;

/// Reads and writes the parameters of one component. Operations run one after another, and may
/// outlive the client.
class ParameterClient {
 public:
  ParameterClient(Host& host, const RemoteComponent& component,
                  const ParameterOptions& options = {});

  Operation get(std::string name, Callbacks<Parameter> callbacks) const;

  /// Reads the parameter for its type, converts `value` to that, and writes it. On a mismatch, the
  /// value is what the vehicle holds instead.
  Operation set(std::string name, ParameterValue value, Callbacks<Parameter> callbacks) const;

  /// Writes values that already have the vehicle's types, several at a time. It is confirmed if
  /// each is. The value always has an outcome for each, in the same order.
  Operation write(std::vector<Parameter> parameters,
                  Callbacks<std::vector<Outcome<Parameter>>> callbacks) const;

  /// Downloads all parameters. If the vehicle announces the hash of `known`, an earlier download,
  /// that list is the result. PX4's hash leaves out the parameters that it changes by itself.
  Operation download(Callbacks<ParameterList> callbacks, ParameterList known = {}) const;

 private:
  std::shared_ptr<ParameterContext> context_;
};

}  // namespace mavloom::service
