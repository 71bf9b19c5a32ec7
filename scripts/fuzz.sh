#!/usr/bin/env bash
# fuzz.sh SECONDS [TARGET...]: runs each target, or all, for that long, as many at once as there are
# cores. `make fuzz` builds what it needs. What stops a target is left in build-fuzz/found: mend the
# fault, and keep the input in fuzz/inputs/TARGET, from where the tests replay it.
set -euo pipefail
cd "$(dirname "$0")/.."
export seconds=$1 out=build-fuzz
shift

mkdir -p $out/found $out/logs $out/corpus/{tlog,dataflash,ulog}
for pair in tlog:tlog dataflash:bin ulog:ulg; do
  "${BUILD:-build}/mavloom" sim --scenario motor-failure --at 5 --rate 1 --overwrite --write "$out/corpus/${pair%:*}/seed.${pair#*:}" 2>/dev/null
done

run_target() {
  local inputs=("$out/corpus/$1")
  mkdir -p "${inputs[0]}"
  [[ ! -d fuzz/inputs/$1 ]] || inputs+=("fuzz/inputs/$1")
  if MAVLOOM_FUZZ_TARGET=$1 $out/fuzz/mavloom_fuzz -max_total_time="$seconds" -timeout=20 -rss_limit_mb=2048 \
    -max_len=32768 -artifact_prefix="$out/found/$1-" "${inputs[@]}" 2>"$out/logs/$1"; then
    echo "$1: $(tail -n 1 "$out/logs/$1")"
  else
    echo "$1: FAILED, see $out/logs/$1"
    return 1
  fi
}
export -f run_target

if (($# > 0)); then printf '%s\n' "$@"; else $out/fuzz/mavloom_fuzz 2>/dev/null; fi |
  xargs -P "${JOBS:-$(nproc)}" -n 1 bash -c 'run_target "$1"' _
