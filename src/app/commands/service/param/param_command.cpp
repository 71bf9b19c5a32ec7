#include "app/commands/service/param/param_command.hpp"

#include <algorithm>

#include "app/cli/console.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/service/parameter/changes.hpp"

namespace mavloom::app {

std::string shown_value(const service::ParameterValue& value) {
  return base::printable(value.to_text());
}

void write_parameter_values(base::JsonWriter& json, const std::vector<service::Parameter>& values) {
  json.key("parameters").begin_array();
  for (const auto& [name, value] : values) {
    service::write_json(json.begin_object().member("name", name).key("value"), value);
    json.end_object();
  }
  json.end_array();
}

void ParamCommand::declare_force(Arguments& arguments, std::string help) {
  arguments.flag("--force", protocol_.force, std::move(help));
}

Outcome ParamCommand::read_wanted(const std::string& path, service::ParameterFile& wanted) const {
  auto read = node::read_parameter_file(path, std::max<std::uint8_t>(target().component, 1));
  if (!read)
    return conclude(service::failed(service::FailureKind::bad_request, read.error().message), {});
  wanted = std::move(*read);
  return done();
}

void ParamCommand::declare_own(Arguments& arguments) {
  declare_subject(arguments);
  declare_json(arguments);
  arguments.flag("--extended", protocol_.extended, "Use the extended protocol, as cameras do");
  arguments.flag("--no-ftp", avoids_ftp_, "Use the plain list even if param.pck is offered");
  arguments.choice("--encoding", {"bytewise", "cast"}, encoding_,
                   "How integers travel, if the vehicle does not say");
}

Outcome ParamCommand::run_in(Session& session) {
  if (session.is_interrupted())
    return conclude(service::failed(service::FailureKind::cancelled, "cancelled"), {});
  protocol_.use_packed = !avoids_ftp_;
  if (encoding_ == "cast") protocol_.encoding = service::ParameterEncoding::cast;
  if (encoding_ == "bytewise") protocol_.encoding = service::ParameterEncoding::bytewise;
  node::ParameterJobOptions options{protocol_};
  options.on_progress = [&](node::ParameterFetch fetch, service::Progress progress) {
    const bool is_list = fetch == node::ParameterFetch::list;
    bar_.show(is_list ? "parameters" : "metadata",
              is_list ? ProgressBar::Unit::items : ProgressBar::Unit::bytes, progress,
              session.loop().now());
  };
  options.on_warning = [&](const std::string& text) {
    bar_.clear();
    warn(text);
  };
  return run_with(session, options);
}

}  // namespace mavloom::app
