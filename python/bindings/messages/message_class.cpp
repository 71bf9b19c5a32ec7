// `mavloom.Message` is bound whole, with its docstrings, because a class in Python around it would
// cost more than all else that is done for a received message.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/messages/field_values.hpp"
#include "bindings/messages/message.hpp"
#include "bindings/messages/parts.hpp"
#include "bindings/text.hpp"
#include "mavloom/wire/address_text.hpp"
#include "mavloom/wire/pack.hpp"
#include "mavloom/wire/parser.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;

constexpr const char* message_doc =
    R"(One MAVLink message, received or to be sent. It never changes.

    beat = mavloom.Message("HEARTBEAT", type="GCS", autopilot="INVALID")
    beat.type == beat["type"] == 6

A field that is left out is zero. An enum's value may be given by its name, and flags as "A|B".
`Dialect.message` makes the messages of your own XML files.

An attribute with a field's name is always that field. Messages have fields called `name`, `type`,
`id` and `source`, so the message's own name is `message_name`, and its origin is `sender`.)";

/// Most programs ask every message for its name, and compare that with literals. An interned
/// string is neither made again nor compared by content.
nb::str interned_name_of(const Message& message) {
  static std::array<PyObject*, 1024> latest_by_id{};
  const dialect::Message& definition = message.definition();
  PyObject*& kept = latest_by_id[definition.spec.id % latest_by_id.size()];
  if (kept == nullptr || utf8_of(kept) != definition.name) {
    PyObject* name = text_of(definition.name).release().ptr();
    PyUnicode_InternInPlace(&name);
    Py_XDECREF(std::exchange(kept, name));
  }
  return nb::borrow<nb::str>(kept);
}

/// Python's own look-up comes second, so that no field is hidden and fields are quick to read.
PyObject* field_or_attribute(PyObject* self, PyObject* name) noexcept {
  if (!nb::inst_ready(self)) return PyObject_GenericGetAttr(self, name);
  try {
    const Message& message = *nb::inst_ptr<Message>(self);
    const std::string_view text = utf8_of(name);
    if (const dialect::Field* field = message.definition().field(text)) {
      return read_field(*field, message.payload()).release().ptr();
    }
    if (text == "message_name") return interned_name_of(message).release().ptr();
    PyObject* found = PyObject_GenericGetAttr(self, name);
    if (found != nullptr || PyErr_ExceptionMatches(PyExc_AttributeError) == 0) return found;
    PyErr_Clear();
    std::string error = no_such_field(message.definition(), text);
    if (text == "name" || text == "get_type") error += ". The message's name is message_name";
    if (text == "source") error += ". The message's origin is sender";
    PyErr_SetObject(PyExc_AttributeError, text_of(error).ptr());
  } catch (nb::python_error& error) {
    error.restore();
  } catch (...) {
    PyErr_NoMemory();
  }
  return nullptr;
}

nb::bytes python_bytes(wire::Bytes bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::object field_value(const Message& message, std::string_view name) {
  return read_field(field_named(message.definition(), name), message.payload());
}

nb::dict all_field_values(const Message& message) {
  nb::dict values;
  for (const dialect::Field& field : message.definition().fields) {
    values[text_of(field.name)] = read_field(field, message.payload());
  }
  return values;
}

nb::str message_repr(const Message& message) {
  std::string text = "<" + std::string(message.definition().name);
  if (const auto frame = message.frame()) text += " from " + wire::to_text(frame->source());
  const char* separator = ": ";
  for (const auto [name, value] : all_field_values(message)) {
    text.append(separator).append(utf8_of(name)).append("=").append(utf8_of(nb::repr(value)));
    separator = ", ";
  }
  return text_of(text + ">");
}

/// What makes two messages equal: their definition and their bytes, without trailing zeros.
nb::tuple message_content(const Message& message) {
  const wire::MessageSpec& spec = message.definition().spec;
  return nb::make_tuple(spec.id, spec.crc_extra, python_bytes(message.packet().payload()));
}

std::uint8_t header_byte(const char* name, std::int64_t value) {
  if (value >= 0 && value <= UINT8_MAX) return static_cast<std::uint8_t>(value);
  raise_error({ErrorCode::invalid_argument,
               std::string(name) + " must be from 0 to 255, not " + std::to_string(value)});
}

nb::bytes encode_message(const Message& message, std::int64_t system, std::int64_t component,
                         std::int64_t sequence, std::int64_t version) {
  if (version != 1 && version != 2) {
    raise_error({ErrorCode::invalid_argument, "version must be 1 or 2"});
  }
  const service::Packet packet = message.packet();
  const wire::Header header{{header_byte("sysid", system), header_byte("compid", component)},
                            header_byte("sequence", sequence),
                            static_cast<wire::Version>(version)};
  const wire::FrameBuffer packed = wire::pack(header, packet.spec(), packet.payload());
  const bool has_extensions = std::ranges::any_of(
      packet.payload().subspan(packet.spec().base_length), [](auto byte) { return byte != 0; });
  if (packed.empty() || (version == 1 && has_extensions)) {
    raise_error({ErrorCode::invalid_argument,
                 std::string(message.definition().name) + " with these fields needs MAVLink 2"});
  }
  return python_bytes(packed.bytes());
}

/// Reads a part of the frame that a message came in, or gives None for one that was composed.
template <class Read>
auto of_its_frame(Read read) {
  return [read](const Message& message) {
    const std::optional<wire::Frame> frame = message.frame();
    return frame ? std::optional(read(*frame)) : std::nullopt;
  };
}

std::optional<double> arrival_seconds(const Message& message) {
  if (!message.time()) return std::nullopt;
  return std::chrono::duration<double>(message.time()->time_since_epoch()).count();
}

/// For `pickle`: the frame, whether it was received, and when.
nb::tuple pickled_state(const Message& message) {
  const dialect::Message& definition = message.definition();
  const dialect::Message* builtin = dialect::Dialect::builtin().message(definition.name);
  if (builtin == nullptr || builtin->spec != definition.spec) {
    throw nb::type_error("only a built-in message can be pickled: pass on its bytes instead");
  }
  const auto time = message.time();
  return nb::make_tuple(python_bytes(message.bytes()), message.frame().has_value(),
                        time ? std::optional(time->time_since_epoch().count()) : std::nullopt);
}

void restore_pickled(Message* self, const nb::tuple& state) {
  const auto bytes = nb::cast<nb::bytes>(state[0]);
  const auto time_us = nb::cast<std::optional<std::int64_t>>(state[2]);
  const auto time = time_us ? std::optional(WallTime(WallTime::duration(*time_us))) : std::nullopt;
  const dialect::Dialect& builtin = dialect::Dialect::builtin();
  std::optional<Message> found;
  wire::Parser(builtin.table())
      .feed({static_cast<const std::uint8_t*>(bytes.data()), bytes.size()},
            [&](wire::Frame frame) { found = Message::received(builtin, frame, time); });
  if (!found) raise_error({ErrorCode::invalid_data, "the pickle holds no built-in message"});
  new (self) Message(nb::cast<bool>(state[1]) ? *found : found->without_origin());
}

void bind_message_origin(nb::class_<Message>& type) {
  using wire::Frame;
  type.def_prop_ro("sender", of_its_frame([](Frame frame) { return to_text(frame.source()); }),
                   "Who sent it, as \"SYSTEM/COMPONENT\". None for a message that was made here.")
      .def_prop_ro("sender_system", of_its_frame([](Frame frame) { return frame.source().system; }),
                   "The sender's system id.")
      .def_prop_ro("sender_component",
                   of_its_frame([](Frame frame) { return frame.source().component; }),
                   "The sender's component id.")
      .def_prop_ro("frame_sequence", of_its_frame([](Frame frame) { return frame.sequence(); }),
                   "The number that the sender gave its frame, from 0 to 255.")
      .def_prop_ro("frame_bytes",
                   of_its_frame([](Frame frame) { return python_bytes(frame.bytes()); }),
                   "The whole frame as it arrived, with any signature.")
      .def_prop_ro("received_at", arrival_seconds,
                   "When a link received it, in seconds as `time.time()` counts them.");
}

class StreamDecoder {
 public:
  explicit StreamDecoder(const dialect::Dialect& dialect)
      : dialect_(dialect), parser_(dialect_.table()) {}

  nb::typed<nb::list, Message> feed(const nb::bytes& data, bool is_last) {
    // Python's objects are made afterwards, as making one may run code that feeds this decoder.
    std::vector<Message> found;
    const auto keep = [&](wire::Frame frame) {
      if (auto message = Message::received(dialect_, frame, {})) found.push_back(*message);
    };
    parser_.feed({static_cast<const std::uint8_t*>(data.data()), data.size()}, keep);
    if (is_last) parser_.pause(wire::Gap::end, keep);
    nb::list messages;
    for (Message& message : found) messages.append(std::move(message));
    return nb::borrow<nb::typed<nb::list, Message>>(messages);
  }

  const wire::ParserCounters& counters() const { return parser_.counters(); }

 private:
  dialect::Dialect dialect_;
  wire::Parser parser_;
};

void bind_decoder(nb::module_& module) {
  nb::class_<StreamDecoder>(module, "Decoder")
      .def(nb::init<const dialect::Dialect&>(), nb::arg("dialect"))
      .def("feed", &StreamDecoder::feed, nb::arg("data"), nb::arg("is_last"))
      .def_prop_ro("skipped_bytes",
                   [](const StreamDecoder& decoder) { return decoder.counters().skipped_bytes; })
      .def_prop_ro("unknown_frames", [](const StreamDecoder& decoder) {
        return decoder.counters().unknown_frames + decoder.counters().dialect_mismatches;
      });
}

}  // namespace

void bind_message(nb::module_& module) {
  nb::class_<Message> type(module, "Message", message_doc, nb::is_final());
  type.def(
          "__init__",
          [](Message* self, std::string_view name, const nb::kwargs& fields) {
            new (self) Message(Message::compose(dialect::Dialect::builtin(), name, fields));
          },
          nb::sig("def __init__(self, name: str, /, **fields: object) -> None"))
      .def("__getitem__", field_value,
           nb::sig("def __getitem__(self, field: str, /) -> typing.Any"))
      .def("__getattr__", field_value,
           nb::sig("def __getattr__(self, field: str, /) -> typing.Any"))
      .def("__contains__",
           [](const Message& message, std::string_view name) {
             return message.definition().field(name) != nullptr;
           })
      .def("__dir__",
           [](nb::pointer_and_handle<Message> self) {
             nb::list names = nb::steal<nb::list>(PyObject_Dir(self.h.type().ptr()));
             names.extend(all_field_values(*self.p));
             return nb::borrow<nb::typed<nb::list, nb::str>>(names);
           })
      .def("__repr__", message_repr)
      .def("__getstate__", pickled_state)
      .def("__setstate__", restore_pickled)
      .def("__copy__", [](const Message& message) { return message; })
      .def("__deepcopy__", [](const Message& message, nb::handle /*memo*/) { return message; })
      .def(
          "__eq__",
          [](const Message& left, const Message& right) {
            return message_content(left).equal(message_content(right));
          },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const Message& message) { return nb::hash(message_content(message)); })
      .def_prop_ro("message_name", interned_name_of, "Its name, such as \"ATTITUDE\".")
      .def_prop_ro(
          "message_number", [](const Message& message) { return message.definition().spec.id; },
          "Its id in the dialect, such as 30.")
      .def("to_dict", all_field_values, nb::sig("def to_dict(self) -> dict[str, typing.Any]"),
           "Its fields and nothing else, in the order of their definition.")
      .def(
          "field_text",
          [](const Message& message, std::string_view name) {
            return text_of(field_named(message.definition(), name).display(message.payload()));
          },
          nb::arg("field"), "A field as text for a person: \"0.25 rad\", \"QUADROTOR\".")
      .def(
          "field_bytes",
          [](const Message& message, std::string_view name) {
            const dialect::Field& field = field_named(message.definition(), name);
            return python_bytes(message.packet().payload().subspan(field.offset, field.size()));
          },
          nb::arg("field"), "All of a field's bytes, for a text or a float that holds other data.")
      .def("to_bytes", encode_message, nb::kw_only(), nb::arg("sysid"), nb::arg("compid"),
           nb::arg("sequence") = 0, nb::arg("version") = 2,
           "A new, unsigned frame of this message, for a transport of your own.");
  bind_message_origin(type);
  // `__getattr__` tells type checkers of the fields. This takes its place, and is faster.
  reinterpret_cast<PyTypeObject*>(type.ptr())->tp_getattro = field_or_attribute;

  module.def("compose_message", &Message::compose, nb::arg("dialect"), nb::arg("name"),
             nb::arg("fields"));
  module.def(
      "message_id",
      [](const dialect::Dialect& dialect, std::string_view name) {
        return definition_named(dialect, name).spec.id;
      },
      nb::arg("dialect"), nb::arg("name"));
  bind_decoder(module);
}

}  // namespace mavloom::python
