#!/usr/bin/env bash
# compile-alone.sh BUILD [FILE...]: checks the syntax of each source and header by itself, as a
# project that takes ours by FetchContent compiles them. Our own build merges the sources, which
# hides a missing #include. BUILD is a build tree, for its generated headers.
#
# The standard library and fmt are parsed once, as clang modules, which halves the time. Each of
# their headers is a module of its own, so a file still sees only what it includes.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
shift

# A header that a source includes before anything else is checked with that source.
if (($# == 0)); then
  sources=$(find src -name '*.cpp')
  included_first=$(grep -hm1 '^#' $sources | sed -n 's/^#include "\(.*\)"/src\/\1\ninclude\/\1/p')
  set -- $sources $(find src include -name '*.hpp' | grep -vxFf <(echo "$included_first"))
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
compile=(clang++-19 -std=c++20 -x c++ -w)

# Two cannot be modules. <cassert> may be included again with another meaning, and clang would ask
# for the specialisations of <fmt/format.h> in files that need only <fmt/core.h>.
headers=$(grep -rhoP '^#include <\K([a-z_]+|fmt/core.h|tl/[^>]+)(?=>)' src include | sort -u | grep -vx cassert)
{
  echo 'module libraries [system] {'
  for header in $headers; do
    path=$(echo "#include <$header>" | "${compile[@]}" -M -H - 2>&1 >/dev/null | sed -n '1s/^\. //p')
    echo "  module \"$header\" { header \"$path\" export * }"
  done
  echo '}'
} >"$scratch/libraries.modulemap"

printf '%s\n' "$@" | xargs -P "${JOBS:-$(nproc)}" -n 1 "${compile[@]}" -fsyntax-only \
  -fmodules -fno-implicit-module-maps -fmodule-map-file="$scratch/libraries.modulemap" \
  -fmodules-cache-path="$scratch" -Xclang -fmodules-local-submodule-visibility \
  -DMAVLOOM_VERSION='""' -Iinclude -Isrc -I"$build/generated/messages" -I"$build/src/dialect/generated"
echo "Each file compiles alone."
