#include "mavloom/os/gnu_options.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <climits>

namespace mavloom::os {

std::vector<Result<GnuArgument>> read_gnu_options(int argc, char** argv,
                                                  std::span<const GnuOption> options) {
  // The dash keeps other words in their place, and the colon makes a missing value a distinct
  // error.
  std::string letters = "-:";
  std::vector<option> long_options;
  for (const GnuOption& each : options) {
    long_options.push_back(
        {each.name, each.takes_value ? required_argument : no_argument, nullptr, each.code});
    if (each.code > UCHAR_MAX) continue;
    letters += static_cast<char>(each.code);
    if (each.takes_value) letters += ':';
  }
  long_options.push_back({});

  std::vector<Result<GnuArgument>> arguments;
  optind = 0;  // This makes it forget any command line that it has read before.
  for (int code = 0;
       (code = ::getopt_long(argc, argv, letters.c_str(), long_options.data(), nullptr)) != -1;) {
    if (code == '?' || code == ':') {
      const char* word = argv[optind - 1];
      arguments.emplace_back(fail(ErrorCode::invalid_argument,
                                  code == ':'
                                      ? fmt::format("{} needs a value", word)
                                      : fmt::format("unknown or ambiguous option in '{}'", word)));
      return arguments;
    }
    arguments.emplace_back(GnuArgument{code, optarg != nullptr ? optarg : ""});
  }
  for (int i = optind; i < argc; ++i) {
    arguments.emplace_back(GnuArgument{GnuArgument::positional, argv[i], true});
  }
  return arguments;
}

}  // namespace mavloom::os
