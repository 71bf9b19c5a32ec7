#pragma once

#include <span>
#include <string>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::os {

struct GnuOption {
  const char* name;  ///< The long name, without its dashes.
  int code;          ///< The short option's letter or, if it has none, a number from 256.
  bool takes_value = false;
};

struct GnuArgument {
  /// The code of a word that is no option.
  static constexpr int positional = 1;

  int code;
  std::string value;
  bool follows_double_dash = false;
};

/// Reads a command line exactly as `getopt_long` does, abbreviations included, for a program that
/// stands in for another. The arguments come in their order, and an unknown option or a missing
/// value ends the list with an error. Only one thread may call this at a time.
std::vector<Result<GnuArgument>> read_gnu_options(int argc, char** argv,
                                                  std::span<const GnuOption> options);

}  // namespace mavloom::os
