#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "mavloom/node/config.hpp"

namespace mavloom::node {

/// The text given for an option, and the ways to read it.
struct OptionValue {
  std::string_view text;  ///< "true" for an option that stands alone.
  const dialect::Dialect* dialect = nullptr;

  Result<> to(bool& target) const;
  Result<> to(std::string& target) const;
  Result<> to_seconds(Duration& target, double min, double max) const;
  /// These two read lists separated by commas. Messages may be given by name.
  Result<> to_messages(std::vector<std::uint32_t>& target) const;
  Result<> to_numbers(std::vector<std::uint32_t>& target, std::int64_t min, std::int64_t max) const;
  Result<wire::MessageId> message(std::string_view item) const;
};

/// One setting of a link, behind both `?option=value` and a key of a configuration file.
struct LinkOption {
  /// An option of `some` links belongs to the schemes that name it in their `own_options`.
  enum class Links { all, some };

  std::string_view name;
  Result<> (*set)(LinkConfig&, const OptionValue&);
  Links links = Links::all;
  bool is_flag = false;

  bool applies_to(link::Scheme scheme) const;
};

std::span<const LinkOption> link_options();

/// The names of the options that a link of this scheme takes, as a list for a person.
std::string option_names(link::Scheme scheme);

/// Finds an option, or gives null. Names are compared by `base::is_same_key`.
const LinkOption* find_link_option(std::string_view name);

/// Refuses options that make no sense together.
Result<> check_options(const LinkConfig& config);

/// An integer as C writes it: decimal, `0x` hexadecimal, or octal after a leading zero.
Result<std::int64_t> c_integer_between(std::string_view text, std::int64_t min, std::int64_t max);

}  // namespace mavloom::node
