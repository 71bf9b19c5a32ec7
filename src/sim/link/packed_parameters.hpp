#pragma once

#include <functional>
#include <memory>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/parameter/file.hpp"

namespace mavloom::sim {

/// `files`, and ArduPilot's @PARAM/param.pck, which is made from `list` each time that it is
/// opened. With `?withdefaults=1` after its name it has the defaults.
std::shared_ptr<service::Storage> add_packed_parameters(
    std::shared_ptr<service::Storage> files, std::function<service::PackedParameters()> list);

}  // namespace mavloom::sim
