#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::app {

enum class ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

/// How a command ended. A message is printed to standard error.
struct Outcome {
  ExitStatus status = ExitStatus::done;
  std::string message;
};

inline Outcome done() { return {}; }
inline Outcome failed(std::string message) { return {ExitStatus::failed, std::move(message)}; }
inline Outcome failed(const Error& error) { return failed(error.message); }
inline Outcome done_unless(const Result<>& result) {
  return result ? done() : failed(result.error());
}
inline Outcome wrong_usage(std::string message) {
  return {ExitStatus::wrong_usage, std::move(message)};
}
inline Outcome wrong_usage(const Error& error) { return wrong_usage(error.message); }

/// One flag, option or positional argument. A name without dashes is positional.
struct Argument {
  enum class Count { none, one, many };

  std::string names;  ///< Such as "--json", "-t,--types" or "FILE".
  std::string value_name;
  std::string help;
  Count count = Count::one;
  bool is_required = false;
  std::function<Result<>(const std::string&)> take;

  void required() { is_required = true; }
};

/// What a command accepts. It keeps the command line parser, which is slow to compile, in one file.
class Arguments {
 public:
  Argument& flag(std::string names, bool& target, std::string help);
  Argument& text(std::string names, std::string value_name, std::string& target, std::string help);
  Argument& texts(std::string names, std::string value_name, std::vector<std::string>& target,
                  std::string help);
  Argument& choice(std::string names, const std::vector<std::string>& choices, std::string& target,
                   std::string help);

  /// `target` is a `double`, or an optional one.
  template <class Target>
  Argument& number(std::string names, std::string value_name, Target& target, double min,
                   double max, std::string help) {
    return custom(std::move(names), std::move(value_name), std::move(help),
                  [&target, min, max](const std::string& text) {
                    return base::number_between(text, min, max).map([&](double v) { target = v; });
                  });
  }

  template <std::integral Target>
  Argument& integer(std::string names, std::string value_name, Target& target, std::int64_t min,
                    std::int64_t max, std::string help) {
    return custom(std::move(names), std::move(value_name), std::move(help),
                  [&target, min, max](const std::string& text) {
                    return base::integer_between(text, min, max).map([&](std::int64_t v) {
                      target = static_cast<Target>(v);
                    });
                  });
  }

  Argument& custom(std::string names, std::string value_name, std::string help,
                   std::function<Result<>(const std::string&)> take);

  /// Shown at the end of `--help`.
  void footer(std::string text) { footer_ = std::move(text); }

  /// Shown in place of the footer, unless it gives no text. It is called after the arguments have
  /// been taken, so it can explain the one that `--help` follows.
  void specific_footer(std::function<std::string()> make) { specific_footer_ = std::move(make); }

  /// It is null if no argument has exactly these names.
  Argument* find(std::string_view names);

  const std::vector<Argument>& all() const { return all_; }
  std::string footer() const;

 private:
  std::vector<Argument> all_;
  std::string footer_;
  std::function<std::string()> specific_footer_;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  virtual Outcome run() = 0;
};

struct CommandEntry {
  std::string_view name;  ///< Such as "route" or "log dump".
  std::string_view summary;
  std::unique_ptr<Command> (*make)();  ///< Null for a group of commands, such as "log".
};

/// Every command, a group before its members.
std::vector<CommandEntry> all_commands();

}  // namespace mavloom::app
