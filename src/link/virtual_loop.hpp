#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "link/loop.hpp"

namespace mavloom::link {

class VirtualNetwork;

/// How one direction of a path treats each frame.
struct PathModel {
  Duration latency{};
  /// Chances from 0 to 1, drawn from the loop's seed.
  double loss = 0;
  double duplication = 0;
  double reordering = 0;
  /// How late a reordered frame comes.
  Duration reorder_delay = std::chrono::milliseconds(50);
  /// Above zero, or empty for no limit.
  std::optional<double> bytes_per_s;
  /// What the driver takes ahead of that rate before it pushes back.
  std::size_t driver_buffer = 4096;
  /// What `send` queues behind the driver before it refuses.
  std::size_t queue_limit = std::size_t{1} << 20U;
};

/// `inbound` is towards the listener of a port, or the first to open a device.
enum class Way { inbound, outbound, both };

/// What lies between in-memory transports. It can be changed at any time.
class VirtualPath {
 public:
  virtual ~VirtualPath() = default;

  virtual void set_model(const PathModel& model, Way way = Way::both) = 0;

  /// Fails silently: datagrams and serial bytes are lost, and TCP stalls and pushes back.
  virtual void cut(Way way = Way::both) = 0;
  virtual void restore(Way way = Way::both) = 0;

  /// Fails openly: a device vanishes for both its ends, and TCP connections close and are refused.
  /// Datagrams are lost.
  virtual void unplug() = 0;
  virtual void plug() = 0;
};

/// A loop whose time jumps from deadline to deadline, the same at each run, and whose transports
/// are in memory. Listeners and connectors find each other by port, the two opens of a device are
/// the ends of one wire, and each `send` arrives by itself. A `file:` replays the real file.
class VirtualLoop final : public Loop {
 public:
  explicit VirtualLoop(std::uint64_t seed = 1);
  ~VirtualLoop() override;

  /// Does all that is due within `duration`, and leaves the clock at its end.
  void run_for(Duration duration);

  /// Runs until `is_done`, which is asked after each event, or for `limit`. Returns `is_done()`.
  bool run_until(const std::function<bool()>& is_done, Duration limit = std::chrono::seconds(60));

  /// The path to a UDP or TCP port.
  VirtualPath& path(std::uint16_t port);

  /// The path of a device. Or that of connectors which name this host, in place of their port's:
  /// `path("slow")` is for `tcpout:slow:5760`.
  VirtualPath& path(const std::string& device_or_host);

  /// Calls the handlers of a signal from the loop.
  void raise(int number);

  /// Moves the calendar, as when a computer learns the time late.
  void step_wall_time(Duration step);

  /// From now on every `reserve` succeeds, as if each program had a machine of its own.
  void separate_machines();

  Instant now() const override;
  WallTime wall_time() const override;
  std::unique_ptr<Timer> make_timer(std::function<void()> on_deadline) override;
  Result<std::unique_ptr<Transport>> open(const TransportConfig& config,
                                          const wire::MessageTable& messages,
                                          TransportListener& listener) override;
  std::unique_ptr<Registration> on_signal(int number, std::function<void()> handler) override;
  std::unique_ptr<Registration> reserve(std::string_view name) override;
  std::uint32_t random() override;
  void post(std::function<void()> task) override;
  /// Also returns when nothing is left to wait for.
  void run() override;
  void stop() override;

 private:
  struct Parts;
  friend VirtualNetwork& network_of(VirtualLoop& loop);

  bool step(Instant limit);

  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::link
