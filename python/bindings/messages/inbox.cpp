#include "bindings/messages/inbox.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "bindings/messages/parts.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;

/// An iterator of the messages that are waiting. It takes each only when it is asked for, so a loop
/// that is left loses none.
struct WaitingMessages {
  std::shared_ptr<Inbox> inbox;
  std::vector<wire::MessageId> ids;
  std::size_t most = 0;
};

// As a slot, this costs half of what a bound `__next__` would.
PyObject* next_waiting_message(PyObject* self) noexcept {
  WaitingMessages& waiting = *nb::inst_ptr<WaitingMessages>(self);
  if (!nb::inst_ready(self) || waiting.most == 0 || waiting.inbox->is_in_child()) return nullptr;
  --waiting.most;
  try {
    return waiting.inbox->take_message(waiting.ids).release().ptr();
  } catch (...) {
    return PyErr_NoMemory();
  }
}

}  // namespace

nb::object Inbox::take_message(const std::vector<wire::MessageId>& ids) {
  static const nb::handle type = nb::type<Message>();
  // The message is built in its Python object, so that its frame is copied only once.
  nb::object made = nb::inst_alloc(type);
  const auto taken = take([&](const Arrival& arrival) -> std::optional<Message*> {
    const wire::Frame frame = arrival.buffer.frame();
    if (!ids.empty() && std::ranges::find(ids, frame.id()) == ids.end()) return std::nullopt;
    const dialect::Message* definition = dialect_.message(frame.id());
    if (definition == nullptr) return std::nullopt;
    return new (nb::inst_ptr<Message>(made)) Message(dialect_, *definition, frame, arrival.time);
  });
  if (!taken) return {};
  nb::inst_mark_ready(made);
  return made;
}

void bind_inbox(nb::module_& module) {
  static const std::array<PyType_Slot, 3> iterator_slots{
      {{Py_tp_iter, reinterpret_cast<void*>(PyObject_SelfIter)},
       {Py_tp_iternext, reinterpret_cast<void*>(next_waiting_message)},
       {}}};
  const nb::class_<WaitingMessages> iterator(module, "WaitingMessages",
                                             nb::type_slots(iterator_slots.data()));
  nb::class_<Inbox>(module, "Inbox")
      .def(nb::new_([](const dialect::Dialect& dialect, std::size_t capacity) {
             return std::make_shared<Inbox>(dialect, std::max<std::size_t>(capacity, 1));
           }),
           nb::arg("dialect"), nb::arg("capacity"))
      .def(
          "take",
          [](Inbox& inbox, const std::vector<wire::MessageId>& ids) {
            nb::object message = inbox.take_message(ids);
            return message.is_valid() ? message : nb::none();
          },
          nb::sig("def take(self, ids: list[int], /) -> Message | None"))
      .def(
          "waiting",
          [](Inbox& inbox, std::vector<wire::MessageId> ids, std::size_t most) {
            return WaitingMessages{inbox.shared_from_this(), std::move(ids), most};
          },
          nb::sig("def waiting(self, ids: list[int], most: int, /) -> typing.Iterator[Message]"))
      .def("has_ended", &Inbox::has_ended)
      .def("close", &Inbox::close)
      .def("fileno", &Inbox::descriptor)
      .def_prop_ro("dialect", [](const Inbox& inbox) { return inbox.dialect(); })
      .def_prop_ro("is_closed", &Inbox::is_closed)
      .def_prop_ro("dropped", &Inbox::dropped);
}

}  // namespace mavloom::python
