// Our side of the tests against node-mavlink. For each frame on its link, it prints the fields as
// it decoded them, and answers with a message that it encodes afresh: every value is one more.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <vector>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::test {
namespace {

constexpr wire::Address own_address{200, 202};

void print_line(const std::string& line) { os::write_all(STDOUT_FILENO, line + '\n'); }

void print_definition(const dialect::Message& message) {
  std::string line;
  base::JsonWriter json(line);
  json.begin_object().member("id", message.spec.id).member("name", message.name);
  json.member("crc_extra", message.spec.crc_extra).end_object();
  print_line(line);
}

// Values are printed as text, since JavaScript would round a 64-bit number.
std::string value_text(const dialect::Field& field, wire::Bytes payload, std::size_t index) {
  if (field.is_real()) return fmt::to_string(field.number(payload, index));
  if (field.is_signed_integer()) return fmt::to_string(field.integer(payload, index));
  return fmt::to_string(field.bits(payload, index));
}

void print_decoded(const dialect::Message& message, wire::Bytes payload) {
  std::string line;
  base::JsonWriter json(line);
  json.begin_object().member("name", message.name).key("fields").begin_object();
  for (const dialect::Field& field : message.fields) {
    json.key(field.name).begin_array();
    for (std::size_t i = 0; i < field.count(); ++i) json.value(value_text(field, payload, i));
    json.end_array();
  }
  json.end_object().end_object();
  print_line(line);
}

bool set_next(const dialect::Field& field, wire::Bytes from, std::span<std::uint8_t> to,
              std::size_t index) {
  if (field.is_real()) return field.set_number(to, field.number(from, index) + 1, index);
  if (field.is_signed_integer())
    return field.set_integer(to, field.integer(from, index) + 1, index);
  return field.set_bits(to, field.bits(from, index) + 1, index);
}

// A field that node-mavlink does not know arrives as zero, and stays so.
std::vector<std::uint8_t> next_payload(const dialect::Message& message, wire::Bytes payload) {
  std::vector<std::uint8_t> next(message.spec.full_length);
  for (const dialect::Field& field : message.fields) {
    for (std::size_t i = 0; i < field.count(); ++i) {
      if (field.bits(payload, i) != 0 && !set_next(field, payload, next, i)) {
        fmt::print(stderr, "cannot set {}.{}\n", message.name, field.name);
      }
    }
  }
  return next;
}

int serve(const char* spelling) {
  node::EventLoop loop;
  node::Hub hub(loop);
  if (const auto link = hub.add_link(spelling); !link) {
    fmt::print(stderr, "{}\n", link.error().message);
    return 1;
  }

  node::Subscription announcing;
  node::Component component =
      hub.attach(own_address, [&](wire::Frame frame, const node::Crossing& at) {
        announcing = {};
        const dialect::Message* message = hub.dialect().message(frame.id());
        if (message == nullptr) return;
        print_decoded(*message, frame.payload());
        component.send(message->spec, next_payload(*message, frame.payload()), at.peer);
      });
  announcing = loop.every(std::chrono::milliseconds(20), [&] {
    const wire::MessageSpec& time = hub.dialect().message("SYSTEM_TIME")->spec;
    component.send(time, std::vector<std::uint8_t>(time.full_length));
  });
  const node::Subscription stop = loop.on_signal(SIGTERM, [&] { loop.stop(); });
  loop.run();
  return 0;
}

}  // namespace
}  // namespace mavloom::test

// With a link, serves it. Without, lists the messages that we define.
int main(int count, char** arguments) {
  using namespace mavloom;
  if (count > 1) return test::serve(arguments[1]);
  for (const auto& message : dialect::Dialect::builtin().messages())
    test::print_definition(message);
}
