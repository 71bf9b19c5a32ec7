#!/usr/bin/env bash
# check_includes_test.sh CMAKE SOURCE: gives the check of the layers trees of one line each.
set -euo pipefail
cmake=$1 source=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

check() {
  rm -rf "$scratch/tree"
  mkdir -p "$(dirname "$scratch/tree/$1")"
  echo "#include $2" >"$scratch/tree/$1"
  "$cmake" -DROOT="$scratch/tree" -P "$source/cmake/check_includes.cmake" 2>"$scratch/said"
}
allows() {
  check "$1" "$2" || { cat "$scratch/said"; exit 1; }
}
refuses() {
  if check "$1" "$2" || ! grep -qF "$3" "$scratch/said"; then
    echo "$1 includes $2, and the check did not say: $3"
    exit 1
  fi
}

allows src/node/a.cpp '"route/router.hpp"'
allows src/app/a.cpp '"mavloom/messages.hpp"'
allows src/app/a.cpp '"app/cli/command.hpp"'
allows src/os/posix/a.cpp '<unistd.h>'
allows src/log/a.cpp '<fmt/core.h>'
allows include/mavloom/base/a.hpp '<tl/expected.hpp>'

refuses src/log/a.cpp '"mavloom/analysis/report.hpp"' 'analysis is not below log'
refuses src/log/a.cpp '<mavloom/analysis/report.hpp>' 'analysis is not below log'
refuses src/route/a.cpp '"mavloom/service/host.hpp"' 'service is not below route'
refuses src/wire/a.cpp '"mavloom/os/file.hpp"' 'os is not below wire'
refuses src/app/a.cpp '"route/router.hpp"' 'only the public headers'
refuses src/log/a.cpp '"../node/hub.hpp"' 'by its path'
refuses src/link/a.cpp '<sys/socket.h>' 'only os'
refuses src/app/a.cpp '<csignal>' 'only os'
refuses src/service/a.cpp '<fstream>' 'no I/O'
refuses src/service/a.cpp '"mavloom/os/file.hpp"' 'no I/O'
refuses include/mavloom/log/a.hpp '"log/parser.hpp"' 'no private one'
refuses include/mavloom/os/a.hpp '<unistd.h>' 'only standard headers'
refuses include/mavloom/web/a.hpp '<boost/asio.hpp>' 'only standard headers'
refuses src/extra/a.cpp '<string>' 'in no layer'
