#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/wire/frame.hpp"

// A message's fields as Python's values, and back. All of this needs the GIL.

namespace mavloom::python {

/// An `int`, a `float`, a `str`, or a list of numbers.
nanobind::object read_field(const dialect::Field& field, wire::Bytes payload);

/// Raises `TypeError` or `InvalidArgumentError` if the field cannot hold the value.
void write_field(const dialect::Message& message, const dialect::Field& field,
                 nanobind::handle value, std::span<std::uint8_t> payload);

/// Raises `MissingKeyError` with the text of `no_such_field`.
const dialect::Field& field_named(const dialect::Message& message, std::string_view name);
std::string no_such_field(const dialect::Message& message, std::string_view name);

/// The content of a `str`, valid as long as that lives.
std::string_view utf8_of(nanobind::handle text);

/// The end of an error's sentence: the `names` that are close to `name`, or else `otherwise`.
std::string suggestion(std::string_view name, const nanobind::list& names,
                       std::string_view otherwise);

[[noreturn]] void raise_missing_key(std::string_view text);

}  // namespace mavloom::python
