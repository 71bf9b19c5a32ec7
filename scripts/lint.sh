#!/usr/bin/env bash
# Runs clang-format and clang-tidy on our C++: all of it, or the layers named (`lint.sh wire log`).
# clang-tidy reads each target as one merged translation unit, which is ten times quicker, so
# file-local names must be unique within a layer and within its tests.
# Version 22 passes over system headers, and is five times quicker than 19.
set -euo pipefail
cd "$(dirname "$0")/.."

layers=$(IFS='|'; echo "${*:-.*}")
format=$(command -v clang-format-19 || command -v clang-format)
tidy=$(command -v clang-tidy-22 || command -v clang-tidy)

git ls-files --cached --others --exclude-standard '*.cpp' '*.hpp' | grep -E "(^|/)($layers)[/_.]" |
  xargs "$format" --dry-run --Werror

cmake -S . -B build-lint -G Ninja -DMAVLOOM_TESTS=ON -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 >/dev/null
cmake --build build-lint --target mavloom_generated >/dev/null
cmake -S python -B build-lint/python -G Ninja -Dmavloom_DIR="$PWD/build-lint" \
  -DPython_EXECUTABLE="${PYTHON:-$PWD/build/python/bin/python}" -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 >/dev/null

for tree in build-lint build-lint/python; do
  sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' "$tree/compile_commands.json" | sort -u |
    sed "s|^$PWD/|-p=$tree |"
done | grep -vE '/(generated/|nanobind-)' | grep -E " .*[/_]($layers)[/_.]" |
  xargs -P "${JOBS:-$(nproc)}" -L 1 "$tidy" --config-file=.clang-tidy --quiet
