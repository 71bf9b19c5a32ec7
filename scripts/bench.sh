#!/usr/bin/env bash
# bench.sh BUILD [PART...]: runs the benchmarks of bench/, or those parts, and prints one table.
# `make bench` builds what it needs. A part that lacks something says so in its row. The status is 1
# if a part fails. LOGS names logs to use in place of the simulator's.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$(realpath "$1")
shift
all_parts=(wire router schedule transfer log viewer pages python fleet)
python=$build/python/bin/python
routeload_source=../shared/tools/routeload.cpp
large_log_bytes=200000000
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

skip() { printf '%s\tnot run\t%s\t\t\n' "$1" "$2"; }

# Sets `large_logs`. The simulator's flight is repeated, as many boots.
find_large_logs() {
  if [[ -n ${LOGS:-} ]]; then
    read -ra large_logs <<<"$LOGS"
    return
  fi
  large_logs=()
  for flight in "$scratch"/flight.*; do
    large_logs+=("$scratch/flights.${flight##*.}")
    for ((n = large_log_bytes / $(stat -c %s "$flight"); n >= 0; --n)); do echo "$flight"; done |
      xargs -d '\n' cat >"${large_logs[-1]}"
  done
}

part_wire() {
  shopt -s nullglob
  "$build/bench/wire_bench" ../shared/corpus/tlog/*.tlog
}

part_router() {
  "$build/bench/swarm_bench"
  if [[ ! -f $routeload_source ]]; then
    skip "The router under load" "needs routeload"
    return
  fi
  "${CXX:-c++}" -O2 $routeload_source -o "$scratch/routeload"
  unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' _ \
    bench/router_speed.py "$build/mavloom" "$(command -v mavlink-routerd)" "$scratch/routeload"
}

part_schedule() { "$build/bench/schedule_bench"; }
part_transfer() { "$build/bench/transfer_bench"; }
part_viewer() { "$build/bench/viewer_bench"; }

part_log() {
  find_large_logs
  "$build/bench/log_bench" "$build/mavloom" "${large_logs[@]}"
}

part_pages() {
  export MAVLOOM_BUILD=$build
  node bench/live_page.js
  node bench/viewer_pan.js "$scratch/flight.bin"
}

part_python() {
  if ! "$python" -c 'import mavloom, pymavlink, pyulog' 2>/dev/null; then
    skip "Python's logs and messages" "needs make python, pymavlink and pyulog"
    return
  fi
  "$python" bench/python_logs.py "$scratch"/flight.*
  "$python" bench/python_live.py
}

part_fleet() {
  if [[ ! -x $python ]]; then
    skip "A fleet's ingest" "needs make python"
    return
  fi
  "$python" bench/fleet_ingest.py "$build/mavloom" "$scratch/flight.bin" --rounds 1
}

(($# > 0)) || set -- "${all_parts[@]}"
for part; do
  declare -F "part_$part" >/dev/null || {
    echo "There is no part '$part'. The parts are: ${all_parts[*]}" >&2
    exit 2
  }
done
for format in bin tlog; do "$build/mavloom" sim --write "$scratch/flight.$format" >&2; done
"$build/mavloom" sim --autopilot px4 --write "$scratch/flight.ulg" >&2

print_table() {
  local work ours peer theirs ratio
  while IFS=$'\x1f' read -r work ours peer theirs ratio; do
    printf '| %-68s | %12s | %-18s | %10s | %11s |\n' "$work" "$ours" "$peer" "$theirs" "$ratio"
  done
}

{
  printf '%s\t%s\t%s\t%s\t%s\n' Work mavloom Beside "Its figure" Ratio --- ---: --- ---: ---:
  status=0
  for part; do
    # In the background, a part still ends at its first failure while the others go on.
    "part_$part" &
    wait $! || {
      printf '%s\tFAILED\t\t\t\n' "The part '$part'"
      status=1
    }
  done
  exit $status
} | stdbuf -oL tr '\t' '\037' | print_table
