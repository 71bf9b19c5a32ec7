#include "mavloom/service/service.hpp"

#include <algorithm>

#include "mavloom/service/host.hpp"

namespace mavloom::service {

Packet::Packet(const wire::MessageSpec& spec, wire::Bytes payload) : spec_(&spec), payload_{} {
  std::copy_n(payload.begin(), std::min(payload.size(), payload_.size()), payload_.begin());
}

Service::Service(Host& host, const std::vector<wire::MessageId>& wanted) : host_(host) {
  host_.attach(*this, wanted);
}

Service::~Service() { host_.detach(*this); }

Instant Service::now() const { return host_.now(); }
void Service::send(Channel channel, const Packet& packet) { host_.send(channel, packet); }
void Service::offer(Channel channel) { host_.offer(*this, channel); }
void Service::reschedule() { host_.reschedule(); }

}  // namespace mavloom::service
