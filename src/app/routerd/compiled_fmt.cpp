// The compiled part of fmt, whose shared library would load the shared C++ library. No message has
// a locale's separators, and naming one leaves the code of all locales out.
#define FMT_STATIC_THOUSANDS_SEPARATOR ','
#include <fmt/format-inl.h>

namespace fmt::detail {

template char decimal_point_impl(locale_ref);
template thousands_sep_result<char> thousands_sep_impl(locale_ref);

}  // namespace fmt::detail
