#!/usr/bin/env bash
# test-aarch64.sh [BUILD]: cross-compiles the tests of the wire layer and runs them under qemu-user.
# BUILD is a configured build for this machine (default: build), whose generator writes the table of
# messages. Needs the packages g++-aarch64-linux-gnu, qemu-user and googletest.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${1:-build}
out=$build/aarch64
google=/usr/src/googletest
cxx=aarch64-linux-gnu-g++

if ! command -v $cxx >/dev/null || ! command -v qemu-aarch64 >/dev/null || [ ! -d $google ]; then
  echo "Install the tools first: sudo apt-get install g++-aarch64-linux-gnu qemu-user googletest" >&2
  exit 1
fi
cmake --build "$build" --target mavloom_messages_sources >/dev/null
mkdir -p "$out"

# compile NAME LEVEL SOURCE...: as one translation unit, so that headers are read once.
compile() {
  printf '#include "%s"\n' "${@:3}" |
    $cxx -std=c++20 "$2" -Wall -Wextra -Wno-missing-field-initializers -Werror \
      -I. -Iinclude -Isrc -Itests -I"$build/generated/messages" \
      -isystem $google/googletest -isystem $google/googletest/include \
      -isystem $google/googlemock -isystem $google/googlemock/include \
      -DFMT_HEADER_ONLY -DMAVLOOM_SOURCE_DIR="\"$PWD\"" -DMAVLOOM_BINARY_DIR="\"$out\"" \
      -x c++ -c - -o "$out/$1.o"
}

compile wire -O2 src/wire/*.cpp "$build/generated/messages/message_table.cpp"
compile support -O0 src/os/posix/file.cpp src/base/encoding.cpp src/base/result.cpp src/base/text.cpp \
  tests/support/files.cpp
compile google -O0 src/gtest-all.cc src/gmock-all.cc src/gmock_main.cc
compile tests -O0 tests/wire/*.cpp
$cxx "$out"/{wire,support,google,tests}.o -pthread -o "$out/wire_tests"

qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu cortex-a53 "$out/wire_tests" --gtest_brief=1
