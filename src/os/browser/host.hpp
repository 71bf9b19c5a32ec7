#pragma once

#include <cstddef>
#include <cstdint>

// What the web app's worker does for the WebAssembly: web/src/app/engine.ts is the other side.
// Files stay in the worker's own memory, so that they take none of the 4 GiB that can be addressed.

#ifdef __wasm__
#define MAVLOOM_IMPORT(name) [[clang::import_module("host"), clang::import_name(name)]]
#define MAVLOOM_EXPORT(name) [[clang::export_name(name)]]
#else  // Only to lint.
#define MAVLOOM_IMPORT(name)
#define MAVLOOM_EXPORT(name)
#endif

namespace mavloom::os::host {

/// The number of the file that the user gave under this name, or -1.
MAVLOOM_IMPORT("find") int find(const char* name, std::size_t size);

/// The number of a new, empty file.
MAVLOOM_IMPORT("create") int create();

/// Frees a file that `create` made. The user's files stay.
MAVLOOM_IMPORT("close") void close(int file);

MAVLOOM_IMPORT("size") std::size_t size(int file);

/// Writes the 64 hexadecimal digits of a given file's hash, unless the browser has withheld it.
MAVLOOM_IMPORT("sha256") bool sha256(const char* name, std::size_t size, char* digits);

/// Returns how much it read, which is less than `count` only at the end of the file.
MAVLOOM_IMPORT("read")
std::size_t read(int file, std::size_t offset, std::uint8_t* into, std::size_t count);

/// It ends the worker if the files would pass its limit.
MAVLOOM_IMPORT("append") void append(int file, const std::uint8_t* bytes, std::size_t count);

/// Gives the result of the current call: its text, or an error's message.
MAVLOOM_IMPORT("reply") void reply(bool has_succeeded, const char* text, std::size_t size);

/// These end the worker.
[[noreturn]] MAVLOOM_IMPORT("outOfMemory") void end_without_memory();
[[noreturn]] MAVLOOM_IMPORT("thrown") void end_with_exception(const char* what, std::size_t size);

}  // namespace mavloom::os::host
