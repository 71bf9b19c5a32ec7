#include "bindings/messages/hub_thread.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "bindings/errors.hpp"
#include "bindings/messages/parts.hpp"
#include "bindings/without_gil.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/node/statistics_text.hpp"

namespace mavloom::python {
namespace {

std::optional<std::pair<int, std::string>> take_notice(Notices& notices) {
  return notices.take([](const auto& notice) {
    return std::optional(std::pair(static_cast<int>(notice.first), base::printable(notice.second)));
  });
}

node::LinkId add_link_to(HubThread& thread, const std::filesystem::path& spelling) {
  node::LinkId link = 0;
  thread.call([&](HubThread::Content& content) {
    link = value_of(content.hub().add_link(spelling.string()));
  });
  return link;
}

void remove_link_from(HubThread& thread, node::LinkId link) {
  thread.call([&](HubThread::Content& content) { content.hub().remove_link(link); });
}

bool has_waiting_frames(HubThread& thread) {
  bool is_congested = false;
  thread.call([&](HubThread::Content& content) { is_congested = content.hub().is_congested(); });
  return is_congested;
}

std::string statistics_json_of(HubThread& thread) {
  std::string text;
  thread.call([&](HubThread::Content& content) {
    base::JsonWriter json(text);
    node::write_json(json, content.hub().statistics(), content.hub().dialect());
  });
  return text;
}

}  // namespace

std::function<void(const node::Notice&)> Notices::handler() {
  return [this](const node::Notice& notice) {
    using Level = node::Notice::Level;
    node::Verbosity level = node::Verbosity::debug;
    if (notice.level == Level::info) level = node::Verbosity::info;
    if (notice.level == Level::warning) level = node::Verbosity::warning;
    push(level, notice.text);
  };
}

HubThread::HubThread(const Open& open) {
  try {
    running_ = std::make_unique<Running>();
  } catch (const std::system_error& error) {
    raise_error({code_of_errno(error.code().value()), error.what()});
  }
  running_->thread.call([&] { running_->content = open(running_->loop, *notices_); });
}

void HubThread::call(const std::function<void(Content&)>& task) {
  fork_.refuse_in_child();
  const std::scoped_lock lock(mutex_);
  if (!running_) raise_error({ErrorCode::cancelled, "it has been closed"});
  running_->thread.call([&] { task(*running_->content); });
}

void HubThread::close() {
  if (fork_.is_in_child()) {
    // A forked child has no such thread to end, and the sockets and files are still the parent's.
    [[maybe_unused]] const Running* abandoned = running_.release();
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (!running_) return;
  running_->thread.call([&] { running_->content.reset(); });
  running_.reset();
  notices_->finish();
}

void bind_hub_thread(nanobind::module_& module) {
  namespace nb = nanobind;
  nb::class_<Notices>(module, "Notices")
      .def("take", take_notice)
      .def("has_ended", &Notices::has_ended)
      .def("fileno", &Notices::descriptor)
      .def_prop_ro("dropped", &Notices::dropped);

  const nb::call_guard<WithoutGil> without_gil;
  nb::class_<HubThread>(module, "HubThread")
      .def_prop_ro("notices", &HubThread::notices)
      .def("add_link", add_link_to, nb::arg("spelling"), without_gil)
      .def("remove_link", remove_link_from, nb::arg("link"), without_gil)
      .def("has_waiting_frames", has_waiting_frames, without_gil)
      .def("statistics_json", statistics_json_of, without_gil)
      .def("close", &HubThread::close, without_gil);
}

}  // namespace mavloom::python
