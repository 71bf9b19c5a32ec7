#include <cstddef>
#include <new>
#include <string_view>
#include <typeinfo>

#include "os/browser/host.hpp"

// WASI's C++ library cannot unwind. What would be an exception elsewhere ends the worker, and the
// page says why.

namespace mavloom::os {
namespace {

[[maybe_unused]] const auto earlier_new_handler =
    std::set_new_handler([] { host::end_without_memory(); });

}  // namespace
}  // namespace mavloom::os

// NOLINTBEGIN(readability-identifier-naming): others have chosen these names.
extern "C" {

void* __cxa_allocate_exception(std::size_t size) noexcept { return ::operator new(size); }

void __cxa_throw(void* /*exception*/, std::type_info* type, void* (* /*destructor*/)(void*)) {
  if (*type == typeid(std::bad_alloc)) mavloom::os::host::end_without_memory();
  const std::string_view name = type->name();
  mavloom::os::host::end_with_exception(name.data(), name.size());
}

// bzip2 leaves this to a program that has no standard error.
void bz_internal_error(int /*code*/) { __builtin_trap(); }
}
// NOLINTEND(readability-identifier-naming)
