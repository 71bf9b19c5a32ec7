#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bindings/drone/call.hpp"
#include "bindings/errors.hpp"
#include "mavloom/node/ground/local_path.hpp"
#include "mavloom/node/ground/log_fetch.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/logs/client.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;
using namespace nanobind::literals;
using service::FtpClient;
using service::IfDifferent;
using service::Transferred;

IfDifferent replace_if(bool overwrite) {
  return overwrite ? IfDifferent::replace : IfDifferent::refuse;
}

/// `begin` takes the client and the callbacks.
template <class T = service::Nothing, class Begin>
service::Outcome<T> ftp_outcome(CallContext& call, const service::FtpOptions& options,
                                const Begin& begin) {
  return call.outcome_of<T>([&](auto& host, const auto& vehicle, const auto& done) {
    FtpClient client(host, vehicle.peer, options);
    return begin(client, done);
  });
}

void require_transferred(CallContext& call, service::Completion verdict, const Transferred& moved) {
  if (moved.refused_files > 0)
    raise_error({ErrorCode::already_exists, verdict.message + "; overwrite=True replaces it"});
  call.require(std::move(verdict));
}

DroneCall list_files_call(const std::string& folder) {
  return DroneCall([folder](CallContext& call) {
    auto entries = call.confirmed(ftp_outcome<std::vector<service::FileEntry>>(
        call, {}, [&](auto& client, const auto& done) { return client.list(folder, done); }));
    std::ranges::sort(entries, {}, &service::FileEntry::name);
    call.json.begin_array();
    for (const service::FileEntry& entry : entries) {
      call.json.begin_object()
          .member("name", entry.name)
          .member("is_folder", entry.is_folder)
          .member("size", entry.is_folder ? std::nullopt : std::optional(entry.size))
          .end_object();
    }
    call.json.end_array();
  });
}

/// The result is the file's bytes.
DroneCall read_file_call(const std::string& path) {
  return DroneCall([path](CallContext& call) {
    const auto bytes = call.confirmed(ftp_outcome<std::vector<std::uint8_t>>(
        call, {}, [&](auto& client, const auto& done) { return client.read(path, done); }));
    call.result.assign(bytes.begin(), bytes.end());
  });
}

DroneCall write_file_call(const std::string& path, const nb::bytes& content, bool overwrite,
                          bool force) {
  const service::FtpOptions options{.if_different = replace_if(overwrite), .force = force};
  std::vector<std::uint8_t> bytes(content.c_str(), content.c_str() + content.size());
  return DroneCall([path, options, bytes = std::move(bytes)](CallContext& call) {
    const auto written = ftp_outcome<Transferred>(
        call, options,
        [&](auto& client, const auto& done) { return client.write(path, bytes, done); });
    require_transferred(call, written, written.value);
  });
}

/// The result is the path of the copy.
DroneCall download_files_call(const std::string& remote, const std::filesystem::path& local,
                              bool is_folder, bool overwrite) {
  // A folder that is fetched again and again must not stop at a name that the vehicle has reused.
  const service::FtpOptions options{
      .if_different = is_folder && !overwrite ? IfDifferent::keep_both : replace_if(overwrite)};
  return DroneCall([=](CallContext& call) {
    call.result = value_of(node::download_path(remote, local.string(), is_folder));
    const node::LocalPath place = value_of(node::open_local_path(call.result));
    const auto download = is_folder ? &FtpClient::download_folder : &FtpClient::download;
    const auto copied =
        ftp_outcome<Transferred>(call, options, [&](auto& client, const auto& done) {
          return (client.*download)(remote, place.storage, place.name, done);
        });
    require_transferred(call, copied, copied.value);
  });
}

DroneCall upload_files_call(const std::filesystem::path& local, const std::string& remote,
                            bool overwrite, bool force) {
  const service::FtpOptions options{.if_different = replace_if(overwrite), .force = force};
  return DroneCall([=](CallContext& call) {
    const node::LocalPath place = value_of(node::open_local_path(local.string()));
    value_of(node::check_readable(place));
    const std::string target = node::upload_path(place, remote);
    const auto upload =
        node::is_local_folder(place.path) ? &FtpClient::upload_folder : &FtpClient::upload;
    const auto copied =
        ftp_outcome<Transferred>(call, options, [&](auto& client, const auto& done) {
          return (client.*upload)(place.storage, place.name, target, done);
        });
    require_transferred(call, copied, copied.value);
    call.json.value(target);
  });
}

template <auto Change>
DroneCall change_path_call(const std::string& path) {
  return DroneCall([path](CallContext& call) {
    call.require(ftp_outcome(
        call, {}, [&](auto& client, const auto& done) { return (client.*Change)(path, done); }));
  });
}

DroneCall rename_file_call(const std::string& from, const std::string& to, bool overwrite) {
  return DroneCall([=](CallContext& call) {
    const auto renamed =
        ftp_outcome(call, {.if_different = replace_if(overwrite)},
                    [&](auto& client, const auto& done) { return client.rename(from, to, done); });
    const bool is_taken = renamed.status == service::Status::failed &&
                          renamed.cause == service::FailureKind::mismatch;
    require_transferred(call, renamed, {.refused_files = is_taken ? 1U : 0U});
  });
}

DroneCall list_logs_call() {
  return DroneCall([](CallContext& call) {
    const auto logs = call.await<std::vector<autopilot::ListedLog>>(
        [](auto& host, const auto& vehicle, const auto& done) {
          return service::LogClient(host, vehicle.peer).list(done);
        });
    call.json.begin_array();
    for (const autopilot::ListedLog& log : logs) {
      call.json.begin_object()
          .member("id", log.id)
          .member("size", log.size)
          .member("time_s", autopilot::is_dated(log) ? std::optional(log.time) : std::nullopt)
          .end_object();
    }
    call.json.end_array();
  });
}

/// The result is the paths of the copies, each ended by a zero byte.
DroneCall fetch_logs_call(const std::string& which, const std::filesystem::path& local,
                          bool overwrite) {
  const service::LogChoice choice = value_of(service::parse_log_choice(which));
  return DroneCall([=](CallContext& call) {
    const node::LocalPath place = value_of(node::open_log_destination(local.string(), choice));
    const node::LogFetchOptions options{
        .choice = choice,
        .overwrite = overwrite,
        .on_download = [&](const auto& /*path*/, service::Progress done) { call.report(done); },
        .on_setback = [&](const service::Completion& setback) { call.warn(setback.message); }};
    const auto fetched = call.drone().with_ground([&](auto& ground, const auto& vehicle) {
      return node::fetch_logs(ground, vehicle, place, options);
    });
    require_transferred(
        call, fetched, fetched.value.empty() ? Transferred() : fetched.value.back().transfer.value);
    for (const node::FetchedLog& tried : fetched.value) {
      if (!tried.transfer) continue;
      call.warn(tried.transfer.message);
      call.result += tried.path + '\0';
    }
  });
}

DroneCall erase_logs_call(bool force) {
  return DroneCall([force](CallContext& call) {
    call.await([&](auto& host, const auto& vehicle, const auto& done) {
      return service::LogClient(host, vehicle.peer).erase(done, force);
    });
  });
}

}  // namespace

void bind_transfer_calls(DroneCallClass& calls) {
  const auto overwrite = "overwrite"_a;
  calls.def_static("list_files", list_files_call, "folder"_a)
      .def_static("read_file", read_file_call, "path"_a)
      .def_static("write_file", write_file_call, "path"_a, "content"_a, overwrite, "force"_a)
      .def_static("download_files", download_files_call, "remote"_a, "local"_a, "is_folder"_a,
                  overwrite)
      .def_static("upload_files", upload_files_call, "local"_a, "remote"_a, overwrite, "force"_a)
      .def_static("make_folder", &change_path_call<&FtpClient::make_folder>, "path"_a)
      .def_static("remove_folder", &change_path_call<&FtpClient::remove_folder>, "path"_a)
      .def_static("remove_file", &change_path_call<&FtpClient::remove_file>, "path"_a)
      .def_static("rename_file", rename_file_call, "path"_a, "new_path"_a, overwrite)
      .def_static("list_logs", list_logs_call)
      .def_static("fetch_logs", fetch_logs_call, "which"_a, "local"_a, overwrite)
      .def_static("erase_logs", erase_logs_call, "force"_a);
}

}  // namespace mavloom::python
