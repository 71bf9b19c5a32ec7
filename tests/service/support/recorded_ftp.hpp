#pragma once

#include <string>
#include <utility>
#include <vector>

#include "mavloom/service/ftp/client.hpp"
#include "service/ftp/packet.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "service/support/stored.hpp"

namespace mavloom::test {

/// The recorded replies, with the numbers of our requests.
struct RecordedFtp {
  explicit RecordedFtp(std::vector<wire::FrameBuffer> frames, service::FtpOptions options = {})
      : vehicle(link.vehicle(), std::move(frames)),
        client(link.ground(), VirtualLink::to_vehicle, options) {
    vehicle.matches = [](wire::Frame recorded, wire::Frame request) {
      const auto theirs = service::FtpPacket::from(recorded);
      const auto ours = service::FtpPacket::from(request);
      return ours && theirs->opcode == ours->opcode && theirs->offset == ours->offset &&
             theirs->text() == ours->text();
    };
    vehicle.adapt = [](wire::Frame reply, wire::Frame recorded, wire::Frame request) {
      auto packet = service::FtpPacket::from(reply);
      if (!packet) return service::Packet(*reply.spec(), reply.payload());
      packet->sequence += service::FtpPacket::from(request)->sequence -
                          service::FtpPacket::from(recorded)->sequence;
      packet->session = service::FtpPacket::from(request)->session;
      return service::Packet(packet->to(VirtualLink::to_ground));
    };
  }

  service::Outcome<std::vector<service::FileEntry>> list(const std::string& path) {
    return link.await<std::vector<service::FileEntry>>(
        [&](const auto& then) { client.list(path, then); });
  }
  service::Outcome<Content> read(const std::string& path) {
    return link.await<Content>([&](const auto& then) { client.read(path, then); });
  }

  VirtualLink link;
  RecordedVehicle vehicle;
  service::FtpClient client;
};

}  // namespace mavloom::test
