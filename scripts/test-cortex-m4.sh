#!/usr/bin/env bash
# test-cortex-m4.sh [BUILD]: links examples/firmware with no heap, prints its size, and talks to it
# under QEMU. BUILD is a finished build for this machine (default: build).
set -euo pipefail
cd "$(dirname "$0")/.."

build=${1:-build}
out=$build/cortex-m4
mkdir -p "$out"

arm-none-eabi-g++ -std=c++20 -Os -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 \
  -Wall -Wextra -Wno-missing-field-initializers -Wno-psabi -Werror \
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -ffunction-sections -fdata-sections \
  -Iinclude -Isrc -I"$build/generated/messages" \
  examples/firmware/*.cpp src/wire/*.cpp src/schedule/*.cpp \
  --specs=nano.specs -nostartfiles -T examples/firmware/mps2.ld -Wl,--gc-sections -o "$out/telemetry.elf"
arm-none-eabi-size "$out/telemetry.elf"
if arm-none-eabi-nm "$out/telemetry.elf" | grep -E 'malloc|_sbrk'; then
  echo "The firmware uses a heap." >&2
  exit 1
fi

rm -f "$out/qemu.log"
qemu-system-arm -machine mps2-an386 -kernel "$out/telemetry.elf" -display none -monitor none \
  -serial pty >"$out/qemu.log" 2>&1 &
qemu=$!
trap 'kill $qemu' EXIT
until port=$(grep -so '/dev/pts/[0-9]*' "$out/qemu.log"); do
  kill -0 $qemu
  sleep 0.1
done

"$build/mavloom" inspect "$port" --duration 4 --json | grep -q '"name":"ATTITUDE"'
answer=$("$build/mavloom" command NAV_LAND --link "$port" --target 1/1 2>&1 || true)
grep -qi 'unsupported\|not support' <<<"$answer" || { echo "No ack came: $answer" >&2; exit 1; }
echo "The firmware streams, and answers a command."
