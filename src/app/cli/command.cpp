#include "app/cli/command.hpp"

#include <algorithm>

namespace mavloom::app {

Argument& Arguments::custom(std::string names, std::string value_name, std::string help,
                            std::function<Result<>(const std::string&)> take) {
  return all_.emplace_back(Argument{.names = std::move(names),
                                    .value_name = std::move(value_name),
                                    .help = std::move(help),
                                    .take = std::move(take)});
}

Argument& Arguments::flag(std::string names, bool& target, std::string help) {
  Argument& argument = custom(std::move(names), "", std::move(help), [&target](const auto&) {
    target = true;
    return Result<>{};
  });
  argument.count = Argument::Count::none;
  return argument;
}

Argument* Arguments::find(std::string_view names) {
  const auto found = std::ranges::find(all_, names, &Argument::names);
  return found == all_.end() ? nullptr : &*found;
}

Argument& Arguments::text(std::string names, std::string value_name, std::string& target,
                          std::string help) {
  return custom(std::move(names), std::move(value_name), std::move(help),
                [&target](const std::string& value) {
                  target = value;
                  return Result<>{};
                });
}

Argument& Arguments::texts(std::string names, std::string value_name,
                           std::vector<std::string>& target, std::string help) {
  Argument& argument = custom(std::move(names), std::move(value_name), std::move(help),
                              [&target](const std::string& value) {
                                target.push_back(value);
                                return Result<>{};
                              });
  argument.count = Argument::Count::many;
  return argument;
}

Argument& Arguments::choice(std::string names, const std::vector<std::string>& choices,
                            std::string& target, std::string help) {
  std::string listed;
  for (const std::string& name : choices) listed += (listed.empty() ? "" : "|") + name;
  return custom(std::move(names), listed, std::move(help),
                [&target, choices, listed](const std::string& value) -> Result<> {
                  if (std::find(choices.begin(), choices.end(), value) == choices.end()) {
                    return fail(ErrorCode::invalid_argument,
                                "'" + value + "' is not one of " + listed);
                  }
                  target = value;
                  return {};
                });
}

std::string Arguments::footer() const {
  const std::string specific = specific_footer_ ? specific_footer_() : "";
  return specific.empty() ? footer_ : specific;
}

}  // namespace mavloom::app
