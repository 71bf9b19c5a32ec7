#include "app/commands/log/selection_options.hpp"

#include <fmt/core.h>

#include <cmath>

#include "app/cli/address_option.hpp"
#include "app/cli/console.hpp"

namespace mavloom::app {
namespace {

constexpr double max_bound_s = 1e10;

Result<> add_patterns(std::string_view list, std::vector<std::string>& patterns) {
  const std::size_t before = patterns.size();
  for (const std::string_view name : base::split(list, ',')) {
    if (!base::trim(name).empty()) patterns.emplace_back(base::trim(name));
  }
  if (patterns.size() == before)
    return fail(ErrorCode::invalid_argument, "expected names of types, such as ATTITUDE,GPS*");
  return {};
}

Result<> add_sources(std::string_view list, std::vector<wire::Address>& sources) {
  for (const std::string_view item : base::split(list, ',')) {
    const auto address = parse_address_option(std::string(base::trim(item)));
    if (!address) return fail(address.error());
    sources.push_back(*address);
  }
  return {};
}

}  // namespace

void SelectionOptions::declare(Arguments& arguments) {
  const auto repeatable = [&](auto... parts) {
    arguments.custom(parts...).count = Argument::Count::many;
  };
  const auto bound_into = [](std::optional<log::TimeBound>& target) {
    return [&target](const std::string& text) {
      const bool is_absolute = text.starts_with('@');
      return base::number_between(text.substr(is_absolute ? 1 : 0), 0, max_bound_s)
          .map([&](double seconds) { target = {std::llround(seconds * 1e6), is_absolute}; });
    };
  };
  repeatable("--types", "A,B", "Only these types; * and ? are wildcards",
             [this](const std::string& list) { return add_patterns(list, selection_.types); });
  repeatable("--exclude", "A,B", "Not these types", [this](const std::string& list) {
    return add_patterns(list, selection_.excluded_types);
  });
  repeatable("--source", "SYSTEM[/COMPONENT]", "Only this sender of a tlog",
             [this](const std::string& list) { return add_sources(list, selection_.sources); });
  arguments.custom("--from", "S",
                   "From this many seconds into the log; @S is since boot, or a Unix time",
                   bound_into(selection_.from));
  arguments.custom("--to", "S", "Up to then", bound_into(selection_.to));
  arguments.custom("--epoch", "N", "Only after this many reboots or clock steps",
                   [this](const std::string& text) {
                     return base::integer_between(text, 0, UINT32_MAX).map([&](std::int64_t epoch) {
                       selection_.epoch = static_cast<std::uint32_t>(epoch);
                     });
                   });
  repeatable("--where", "CONDITION",
             "Such as 'ATT.Roll>30', with == != < <= > >= & or ~; all must hold",
             [this](const std::string& text) {
               return log::Condition::parse(text).map([&](log::Condition parsed) {
                 selection_.conditions.push_back(std::move(parsed));
               });
             });
}

Result<> SelectionOptions::check() const {
  if (selection_.is_backwards())
    return fail(ErrorCode::invalid_argument, "--from is later than --to");
  return {};
}

void warn_of_unmatched(const log::Unmatched& unmatched) {
  for (const std::string& pattern : unmatched.types)
    warn(fmt::format("no record is of type {}", pattern));
  for (const std::string& condition : unmatched.conditions)
    warn(fmt::format("no chosen type has a field that '{}' can be asked of", condition));
}

}  // namespace mavloom::app
