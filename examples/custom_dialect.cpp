// Packs and parses a message of your own. CMakeLists.txt generates its type from sprayer.xml.

#include <iostream>
#include <mavloom/wire/pack.hpp>
#include <mavloom/wire/parser.hpp>
#include <sprayer/message_table.hpp>
#include <sprayer/messages/sprayer_status.hpp>

using namespace mavloom;

int main() {
  wire::Encoder encoder({1, 25});
  const wire::FrameBuffer sent = encoder.pack(sprayer::SprayerStatus{.flow = 1.5F, .tank = 80});

  wire::Parser parser(sprayer::message_table());
  parser.feed(sent.bytes(), [](wire::Frame frame) {
    if (const auto status = frame.as<sprayer::SprayerStatus>()) {
      std::cout << status->flow << " l/min, " << int{status->tank} << "% left\n";
    }
  });
}
