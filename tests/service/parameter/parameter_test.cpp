#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/file.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "service/support/memory_store.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using msg::MavAutopilot;
using test::VirtualLink;
using testing::HasSubstr;
using Capability = msg::MavProtocolCapability;

struct ParameterStation {
  explicit ParameterStation(MavAutopilot autopilot = {}, const test::Conditions& conditions = {},
                            const ParameterOptions& options = {})
      : link(conditions),
        client(link.ground(), {VirtualLink::to_vehicle, {.autopilot = autopilot}}, options) {}

  Outcome<Parameter> get(const std::string& name) {
    return link.await<Parameter>([&](auto done) { client.get(name, done); });
  }
  Outcome<Parameter> set(const std::string& name, const ParameterValue& value) {
    return link.await<Parameter>([&](auto done) { client.set(name, value, done); });
  }
  Outcome<ParameterList> download(const ParameterList& known = {}) {
    return link.await<ParameterList>([&](auto done) { client.download(done, known); });
  }
  Outcome<std::vector<Outcome<Parameter>>> write(const std::vector<Parameter>& values) {
    return link.await<std::vector<Outcome<Parameter>>>(
        [&](auto done) { client.write(values, done); });
  }

  VirtualLink link;
  ParameterClient client;
};

struct ParameterRig : ParameterStation {
  explicit ParameterRig(int count, const test::Conditions& conditions = {},
                        ParameterServerOptions options = {},
                        const ParameterOptions& client_options = {})
      : ParameterStation({}, conditions, client_options),
        server(link.vehicle(), std::move(options)) {
    for (int i = 0; i < count; ++i) EXPECT_TRUE(server.declare({"P" + std::to_string(i), i}));
    server.set_booted();
  }

  CommandServer commands{link.vehicle()};
  DiscoveryServer identity{link.vehicle(), commands, {Capability::param_encode_bytewise}};
  ParameterServer server;
};

// One INT32, kept as an autopilot keeps it, by code that shares nothing with ours.
struct OneIntegerVehicle {
  OneIntegerVehicle(Host& host, bool casts, Capability flags)
      : commands(host),
        identity(host, commands, {flags}),
        script(
            host, ids_of<msg::ParamSet, msg::ParamRequestRead, msg::ParamRequestList>(),
            [this, &host, casts](wire::Frame frame, const Peer& from) {
              if (const auto set = frame.as<msg::ParamSet>()) {
                stored = casts ? static_cast<std::int32_t>(set->param_value)
                               : std::bit_cast<std::int32_t>(set->param_value);
              }
              const float sent = casts ? static_cast<float>(stored) : std::bit_cast<float>(stored);
              host.send(from.channel, msg::ParamValue{"N", sent, msg::MavParamType::int32, 1, 0});
            }) {}

  std::int32_t stored = 7;
  CommandServer commands;
  DiscoveryServer identity;
  test::Script script;
};

TEST(ParameterEncodings, TheVehicleStoresTheIntegerThatWasMeant) {  // T16
  const struct {
    MavAutopilot autopilot;
    Capability flags;
    bool casts;
  } vehicles[] = {{MavAutopilot::px4, {}, false},
                  {MavAutopilot::ardupilotmega, {}, true},
                  {MavAutopilot::px4, Capability::param_encode_c_cast, true},
                  {MavAutopilot::ardupilotmega, Capability::param_encode_bytewise, false},
                  {MavAutopilot::generic, Capability::param_encode_c_cast, true},
                  {MavAutopilot::generic, {}, false}};
  for (const auto& [autopilot, flags, casts] : vehicles) {
    ParameterStation station(autopilot);
    const OneIntegerVehicle vehicle(station.link.vehicle(), casts, flags);
    for (const std::int32_t value : {5, -1, 16777217, 0x7F800001}) {
      const auto outcome = station.set("N", value);
      const bool fits = !casts || value < 16777217;
      EXPECT_EQ(outcome.cause, fits ? FailureKind::none : FailureKind::bad_request) << outcome;
      EXPECT_EQ(vehicle.stored, fits ? value : -1);
      EXPECT_EQ(station.get("N").value.value, vehicle.stored);
    }
  }
}

TEST(ParameterEncodings, AnEncodingThatNothingShowsIsNotGuessed) {
  ParameterStation station;
  OneIntegerVehicle vehicle(station.link.vehicle(), true, {});
  vehicle.stored = 0;
  EXPECT_THAT(station.set("N", 5).message, HasSubstr("name the encoding"));
}

TEST(ParameterEncodings, ALargeIntegerThatWasCastIsNamedAsRounded) {
  ParameterStation station(MavAutopilot::ardupilotmega);
  OneIntegerVehicle vehicle(station.link.vehicle(), true, {});
  vehicle.stored = 16777217;
  EXPECT_THAT(station.get("N").message, HasSubstr("may be rounded"));
}

TEST(ParameterSeeds, DownloadsAreWholeOrFail) {
  int completed = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    ParameterRig rig(24, seed < 1000 ? test::harsh(seed) : test::quarter_lost(seed));
    const auto list = rig.download();
    ASSERT_TRUE(!list || list.value.parameters == rig.server.all()) << seed;
    completed += seed >= 1000 && list ? 1 : 0;
  }
  EXPECT_GE(completed, 990);
  testing::Test::RecordProperty("completed", completed);
}

TEST(ParameterSeeds, AWriteIsNeverMisreported) {
  int completed = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    ParameterRig rig(4, seed < 1000 ? test::harsh(seed) : test::quarter_lost(seed));
    bool is_complete = true;
    const auto check = [&](const Outcome<Parameter>& outcome, const Parameter& wanted) {
      const bool took = rig.server.get(wanted.name) == wanted.value;
      EXPECT_TRUE(outcome.status == Status::unconfirmed ||
                  took == (outcome.status == Status::confirmed))
          << seed << ": " << outcome;
      is_complete = is_complete && outcome;
    };
    check(rig.set("P1", 50), {"P1", 50});
    const std::vector<Parameter> values = {{"P0", 9}, {"P1", 1}, {"P2", -9}};
    const auto all = rig.write(values);
    rig.link.run_for(1min);
    for (std::size_t i = 0; i < values.size(); ++i) check(all.value.at(i), values[i]);
    completed += seed >= 1000 && is_complete ? 1 : 0;
  }
  EXPECT_GE(completed, 990);
  testing::Test::RecordProperty("completed", completed);
}

TEST(ParameterList, GapsAreReadInBatchesOnASlowLossyRadio) {
  ParameterRig rig(1343, {.loss = 0.25, .round_trip = 700ms, .bytes_per_s = 5760});
  EXPECT_EQ(rig.download().value.parameters, rig.server.all());
  EXPECT_LT(rig.link.elapsed(), 70s);  // One at a time would take 400 s.
  EXPECT_EQ(rig.link.progress.done, 1343);
}

TEST(ParameterList, ACountThatChangesStartsItAgain) {
  ParameterRig rig(300, {.bytes_per_s = 5760});
  const auto list = rig.link.await<ParameterList>([&](auto done) {
    rig.client.download(done);
    rig.link.run_for(1s);
    EXPECT_TRUE(rig.server.set("P0", 77));
    EXPECT_TRUE(rig.server.declare({"LATE", 1.5F}));
  });
  EXPECT_EQ(list.value.parameters, rig.server.all());
}

TEST(ParameterList, AKnownHashStopsIt) {
  ParameterRig rig(500, {.bytes_per_s = 5760}, {.announces_hash = true});
  const ParameterList first = rig.download().value;
  EXPECT_EQ(rig.download(first).value.parameters, first.parameters);
  rig.link.run_for(1min);
  EXPECT_LT(rig.link.count<msg::ParamValue>(), 520);
  EXPECT_TRUE(rig.server.set("P3", 0));
  EXPECT_EQ(rig.download(first).value.parameters, rig.server.all());
}

TEST(ParameterServing, NothingIsAnsweredBeforeBoot) {
  ParameterStation station(MavAutopilot::px4);
  ParameterServer server(station.link.vehicle());
  const auto list = station.link.await<ParameterList>([&](auto done) {
    station.client.download(done);
    EXPECT_TRUE(server.declare({"A", 1}));
    station.link.run_for(10s);
    EXPECT_EQ(station.link.count<msg::ParamValue>(), 0);
    EXPECT_TRUE(server.declare({"B", 2}));
    server.set_booted();
  });
  EXPECT_EQ(list.value.parameters.size(), 2);
}

TEST(ParameterServing, RulesRefuseAndSayWhy) {
  ParameterRig rig(0, {}, {.accepts = [](const Parameter& wanted) { return wanted.value != 3; }});
  EXPECT_TRUE(rig.server.declare({"FIXED", 1}, {.read_only = true}));
  EXPECT_TRUE(rig.server.declare({"SMALL", 1}, {.min = 0, .max = 5}));
  EXPECT_THAT(rig.set("FIXED", 2).message, HasSubstr("read only"));
  EXPECT_THAT(rig.set("SMALL", 6).message, HasSubstr("out of range"));
  EXPECT_THAT(rig.set("SMALL", 3).message, HasSubstr("permission denied"));
  EXPECT_THAT(rig.set("SMALL", "2.5").message, HasSubstr("does not fit the type int32"));
  EXPECT_EQ(rig.set("NONE", 1).cause, FailureKind::not_found);
  EXPECT_EQ(rig.get("A_NAME_OF_17_LONG").cause, FailureKind::bad_request);
  EXPECT_EQ(rig.server.all(), (std::vector<Parameter>{{"FIXED", 1}, {"SMALL", 1}}));
}

TEST(ParameterServing, AWriteCountsOnlyOnceItIsStored) {
  test::MemoryDisk disk{.is_slow = true};
  std::vector<Parameter> changes;
  ParameterRig rig(2, {}, {.on_changed = [&](const Parameter& now) { changes.push_back(now); }});
  ASSERT_TRUE(rig.server.use_store(disk.open()));
  test::Inbox<msg::ParamValue> bystander(rig.link.add_station({200, 190}));
  EXPECT_TRUE(rig.link.await<Parameter>([&](auto done) {
    const Operation setting = rig.client.set("P1", 8, done);
    rig.link.run_for(2s);
    EXPECT_TRUE(setting.is_running());
    EXPECT_EQ(rig.server.get("P1"), 1);
    disk.is_slow = false;
    disk.finish_write();
  }));
  disk.is_full = true;
  EXPECT_EQ(rig.set("P1", 9).status, Status::failed);
  EXPECT_EQ(changes, (std::vector<Parameter>{{"P1", 8}}));
  EXPECT_EQ(bystander.messages.at(0).param_id, "P1");

  ParameterRig restarted(0);
  ASSERT_TRUE(restarted.server.use_store(disk.open()));
  EXPECT_TRUE(restarted.server.declare({"P1", 1.0F}));
  EXPECT_EQ(restarted.server.get("P1"), 8.0F);
}

TEST(ParameterServing, ExtendedOnesHoldTextAndWideNumbers) {
  int completed = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    ParameterRig rig(1, test::quarter_lost(seed), {}, {.extended = true});
    EXPECT_TRUE(rig.server.declare({"LENS", "wide"}));
    EXPECT_TRUE(rig.server.declare({"SERIAL", UINT64_MAX}));
    const auto set = rig.set("LENS", std::string(128, 'x'));
    const auto list = rig.download();
    ASSERT_TRUE(!set || rig.server.get("LENS")->size() == 128) << seed;
    ASSERT_TRUE(!list || list.value.parameters == rig.server.all()) << seed;
    completed += set && list ? 1 : 0;
  }
  EXPECT_GE(completed, 990);
  testing::Test::RecordProperty("completed", completed);
  ParameterRig plain(1);
  EXPECT_TRUE(plain.server.declare({"LENS", "wide"}));
  EXPECT_EQ(plain.download().value.parameters.size(), 1);
}

std::vector<Parameter> recorded_pck(const std::string& name) {
  return unpack_parameters(test::read_bytes(test::shared_path("ardupilot/protocol/" + name)))
      .value();
}

TEST(ParameterRecordings, TheListAndEachPckAgree) {
  SKIP_WITHOUT_SHARED();
  ParameterStation station(MavAutopilot::ardupilotmega, {}, {.use_packed = false});
  const test::RecordedVehicle vehicle(station.link.vehicle(),
                                      test::recorded_frames("param_download.tlog"));
  const auto list = station.download().value.parameters;
  ASSERT_EQ(list.size(), 1343);
  EXPECT_EQ(list[5], (Parameter{"RTL_ALT", 1500}));
  EXPECT_EQ(std::ranges::count_if(list, [](auto& each) { return each.name.size() == 16; }), 193);
  for (const char* name :
       {"ftp_param_read.pck", "ftp_param_burst.pck", "ftp_param_withdefaults_burst.pck"}) {
    const auto packed = recorded_pck(name);
    EXPECT_EQ(packed.size(), 1343);
    for (const auto& difference : compare(list, packed)) EXPECT_EQ(difference.name, "STAT_RUNTIME");
  }
}

TEST(ParameterRecordings, ThePckIsUsedIfWholeAndTheListIfNot) {
  SKIP_WITHOUT_SHARED();
  const auto bytes = test::read_bytes(test::shared_path("ardupilot/protocol/ftp_param_burst.pck"));
  for (const std::size_t size : {bytes.size(), bytes.size() - 20}) {
    ParameterStation station(MavAutopilot::ardupilotmega);
    const test::RecordedVehicle vehicle(station.link.vehicle(),
                                        test::recorded_frames("param_download.tlog"));
    const auto files = make_memory_storage();
    EXPECT_TRUE(files->make_folder("@PARAM"));
    EXPECT_TRUE(files->open("@PARAM/param.pck", Storage::Mode::replace)
                    .value()
                    ->write(0, {bytes.data(), size}));
    const FtpServer ftp(station.link.vehicle(), files);
    EXPECT_EQ(station.download().value.parameters.size(), 1343);
    EXPECT_EQ(station.link.count<msg::ParamRequestList>(), size == bytes.size() ? 0 : 1);
  }
}

TEST(ParameterRecordings, ArduPilotsWaysWithReadsAndWrites) {
  SKIP_WITHOUT_SHARED();
  ParameterStation station(MavAutopilot::ardupilotmega);
  test::RecordedVehicle vehicle(station.link.vehicle(), test::recorded_frames("param_set.tlog"));
  vehicle.matches = [](wire::Frame recorded, wire::Frame request) {
    if (const auto read = request.as<msg::ParamRequestRead>(); read && read->param_index == 0) {
      return recorded.as<msg::ParamRequestRead>()->param_index == 5;
    }
    if (const auto set = request.as<msg::ParamSet>()) {  // It ignores the type.
      const auto other = recorded.as<msg::ParamSet>();
      return other->param_id == set->param_id.view() && other->param_value == set->param_value;
    }
    return std::ranges::equal(recorded.payload(), request.payload());
  };
  vehicle.adapt = [](wire::Frame reply, wire::Frame, wire::Frame) {
    auto value = reply.as<msg::ParamValue>();
    if (value && value->param_index == 5) value->param_index = 0;
    return value ? Packet(*value) : Packet(*reply.spec(), reply.payload());
  };
  EXPECT_EQ(station.get("WPNAV_SPEED").value.value, 1000.0F);  // With index 65535.
  EXPECT_TRUE(station.set("WPNAV_SPEED", "750.5"));
  EXPECT_TRUE(station.set("WPNAV_SPEED", "750.5"));  // STAT_RUNTIME comes unasked.
  EXPECT_TRUE(station.write({{"RTL_ALT", 2500}, {"STAT_BOOTCNT", std::int16_t{77}}}));
  EXPECT_EQ(station.get("wpnav_speed").cause, FailureKind::not_found);  // By silence.
  EXPECT_EQ(station.set("WPNAV_SPEED", "nan").cause, FailureKind::bad_request);
  const auto clamped = station.write({{"FLTMODE1", std::int16_t{300}}}).value.at(0);
  EXPECT_EQ(clamped.message, "1/1 holds FLTMODE1 = 127 instead of 300");
}

}  // namespace
}  // namespace mavloom::service
