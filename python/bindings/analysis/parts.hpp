#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "mavloom/analysis/analyze.hpp"

namespace mavloom::python {

/// A log, and what a report calls it.
using NamedReader = std::pair<log::Reader, std::filesystem::path>;

/// It finds the words of PX4's events where the program does.
analysis::Input analysis_input(const NamedReader& named);

/// An array that owns the numbers.
template <class Number>
nanobind::object numpy_array_of(std::vector<Number> numbers) {
  auto owned = std::make_unique<std::vector<Number>>(std::move(numbers));
  const nanobind::capsule owner(
      owned.get(), [](void* held) noexcept { delete static_cast<std::vector<Number>*>(held); });
  std::vector<Number>& held = *owned.release();
  return nanobind::cast(nanobind::ndarray<nanobind::numpy, Number, nanobind::ndim<1>>(
      held.data(), {held.size()}, owner));
}

void bind_report(nanobind::module_& module);
void bind_tuning(nanobind::module_& module);

}  // namespace mavloom::python
