#pragma once

#include <memory>
#include <string_view>

#include "link/loop.hpp"

namespace mavloom::link {

/// `Loop::reserve` on the system's loop.
std::unique_ptr<Registration> reserve_on_this_machine(std::string_view name);

}  // namespace mavloom::link
