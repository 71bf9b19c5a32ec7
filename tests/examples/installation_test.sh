#!/usr/bin/env bash
# installation_test.sh SOURCE BUILD: installs into an empty folder, and uses only what is there.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$2" --prefix "$scratch/usr" >/dev/null
cp -r "$1/examples" .
usr/bin/mavloom-routerd --version
usr/bin/mavloom sim --write flight.bin
grep -q '^\.SS mavloom route' usr/share/man/man1/mavloom.1
grep -q "^ExecStart=$scratch/usr/bin/mavloom route" usr/lib/systemd/system/mavloom.service

completes() {
  bash -c 'source usr/share/bash-completion/completions/mavloom
           COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _mavloom_words; echo "${COMPREPLY[*]}"' _ "$@"
}
[[ $(completes mavloom log du) == dump && $(completes mavloom log dump a.bin --form) == --format ]]

cmake -S examples -B build -DCMAKE_PREFIX_PATH="$scratch/usr" >/dev/null
cmake --build build --target custom_dialect >/dev/null
[[ $(build/custom_dialect) == '1.5 l/min, 80% left' ]]

read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find usr -name mavloom.pc)") pkg-config --cflags --libs mavloom)
c++ -std=c++20 examples/read_log_column.cpp "${flags[@]}" -o column
[[ $(./column flight.bin POS.RelHomeAlt) == 'peak 20'* ]]
