"""Finds a motor that weakens, and tells it from a load that hangs elsewhere.

The analyser splits each motor's share of the work into a tilt part and a yaw part. A load or the
wind moves only the tilt parts. A twisted arm moves only the yaw parts. If one of N motors needs x
more, its yaw part rises by x / N and its tilt part by twice that. So the yaw part, which is quiet,
shows that something has changed, and the tilt part then shows which motor.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mavloom.fleet.report.findings import Wording, finding_of_rise, finding_of_standout
from mavloom.fleet.report.model import Aircraft, Finding, Series
from mavloom.fleet.report.statistics import (
    Values,
    find_rise,
    find_standouts,
    neighbours_of,
    scatter_of,
    slope_on,
    was_as_high_before,
)

BALANCE = "motor_balance"
TILT = "motor_balance_tilt"
YAW = "motor_balance_yaw"

# Each floor is in percent more that one motor would need for the same thrust.
GRADUAL_FLOOR_PERCENT = 3.0
SUDDEN_FLOOR_PERCENT = 6.0
STANDOUT_FLOOR_PERCENT = 8.0
# Without the frame's layout a load looks like a weak motor, so a motor's share must rise this much.
UNSPLIT_GRADUAL_FLOOR_PERCENT = 5.0
UNSPLIT_SUDDEN_FLOOR_PERCENT = 15.0

# A weak motor's tilt part moves twice as far as its yaw part. This range leaves room for noise.
_TILT_PER_YAW = (1.0, 4.0)
_NAMING_ERRORS = 2.5
_LEVEL_FLIGHTS = 3
_ADVICE = "Before the next flight, look at {}: propeller, bearings, ESC and wiring."


def split_by_spin(yaw: Sequence[Series]) -> list[tuple[list[int], Series]]:
    """Groups the motors whose yaw parts move together, each group with one series for all."""
    yaw = _in_common(yaw)
    same = [each for each in yaw if each.values @ yaw[0].values > 0]
    other = [each for each in yaw if each not in same]
    return [
        ([each.instance or 0 for each in group], replace(group[0], name=BALANCE))
        for group in (same, other)
        if group
    ]


def judge_motors(aircraft: Aircraft, series: Sequence[Series]) -> Iterator[Finding]:
    """Judges the motors' series of one scale."""
    balance, tilt, yaw = ([s for s in series if s.name == name] for name in (BALANCE, TILT, YAW))
    if not (tilt and yaw and 2 * len(yaw[0].values) >= len(balance[0].values)):
        for each in balance:
            yield from _judge_unsplit(aircraft, each)
        return
    common = _in_common([*balance, *tilt, *yaw])
    motors = _Motors(
        aircraft,
        {each.instance or 0: each for each in common if each.name == BALANCE},
        {each.instance or 0: each.values for each in common if each.name == TILT},
    )
    for group, part in split_by_spin([each for each in common if each.name == YAW]):
        yield from motors.judge(group, part)


def _in_common(series: Sequence[Series]) -> list[Series]:
    positions, counts = np.unique(np.concatenate([s.positions for s in series]), return_counts=True)
    shared = positions[counts == len(series)]

    def kept(each: Series) -> Series:
        keep = np.isin(each.positions, shared)
        return replace(
            each, positions=shared, values=each.values[keep], byte_offsets=each.byte_offsets[keep]
        )

    return [each if len(each.positions) == len(shared) else kept(each) for each in series]


@dataclass(frozen=True)
class _Motors:
    """One aircraft's motors, by their number, over the same flights."""

    aircraft: Aircraft
    balance: dict[int, Series]
    tilt: dict[int, Values]

    def judge(self, group: list[int], yaw: Series) -> Iterator[Finding]:
        lasting = self._judge_rise(group, yaw)
        if lasting:
            yield lasting
        for standout in find_standouts(yaw.values, STANDOUT_FLOOR_PERCENT / len(self.balance)):
            if lasting and yaw.positions[standout.position] >= lasting.positions[0]:
                break
            if finding := self._judge_standout(group, yaw, standout.position, standout.usual):
                yield finding

    def _judge_rise(self, group: list[int], yaw: Series) -> Finding | None:
        rise = find_rise(yaw.values, GRADUAL_FLOOR_PERCENT / len(self.balance))
        if rise is None:
            return None
        start = rise.baseline_start
        need = (rise.now - rise.before) * len(self.balance)
        slopes = {m: slope_on(rise.fitted, tilt[start:]) for m, tilt in self.tilt.items()}
        weaker, stronger = _suspects(group, slopes)
        is_certain = weaker is not None and stronger is None
        # A new motor restores the balance at once, and no motor gets stronger by degrees.
        is_repair = (
            abs(rise.now) < abs(rise.before)
            or was_as_high_before(yaw.values, rise)
            or (stronger is not None and weaker is None)
        )
        if not rise.is_gradual and (need < SUDDEN_FLOOR_PERCENT or (is_repair and not is_certain)):
            return None
        count = len(yaw.values) - rise.onset
        if weaker is None:
            when = f"over the last {count} flights" if rise.is_gradual else f"{count} flights ago"
            wording = _of_group(group, rise.before, rise.now, when, need, slopes)
            return finding_of_rise(self.aircraft, yaw, rise, wording)
        series = self.balance[weaker]
        before = float(np.median(series.values[start : max(rise.onset, start + _LEVEL_FLIGHTS)]))
        now = float(np.median(series.values[-_LEVEL_FLIGHTS:]))
        what = (
            f"has been weakening over the last {count} flights"
            if rise.is_gradual
            else f"became weaker {count} flights ago"
        )
        text = (
            f"Motor {weaker} {what}: it now needs {need:.1f}% more drive for the same thrust. "
            f"Against the mean of all motors, it went from {before:+.1f}% to {now:+.1f}%."
        )
        wording = Wording(text, _ADVICE.format(f"motor {weaker}"), before, now, "%", weaker)
        return finding_of_rise(self.aircraft, series, rise, wording)

    def _judge_standout(
        self, group: list[int], yaw: Series, at: int, usual: float
    ) -> Finding | None:
        value = float(yaw.values[at])
        jump = value - usual
        need = jump * len(self.balance)
        slopes = {
            motor: ((tilt[at] - _usual_around(tilt, at)) / jump, scatter_of(tilt) / jump)
            for motor, tilt in self.tilt.items()
        }
        weaker, stronger = _suspects(group, slopes)
        is_certain = weaker is not None and stronger is None
        is_repair = abs(value) < abs(usual) or (stronger is not None and weaker is None)
        if is_repair and not is_certain:
            return None
        if weaker is None:
            wording = _of_group(group, usual, value, "in one flight", need, slopes)
            return finding_of_standout(self.aircraft, yaw, at, wording)
        series = self.balance[weaker]
        usual, value = _usual_around(series.values, at), float(series.values[at])
        text = (
            f"Motor {weaker} needed {need:.1f}% more drive than usual in one flight. "
            f"Against the mean of all motors, it was at {value:+.1f}%, and usually is at "
            f"{usual:+.1f}%."
        )
        wording = Wording(text, _ADVICE.format(f"motor {weaker}"), usual, value, "%", weaker)
        return finding_of_standout(self.aircraft, series, at, wording)


def _usual_around(values: Values, position: int) -> float:
    return float(np.median(np.concatenate(neighbours_of(values, position))))


def _suspects(
    group: list[int], slopes: dict[int, tuple[float, float]]
) -> tuple[int | None, int | None]:
    """The motor of the group that may be weaker, and the one of the others that may be stronger.

    `slopes` has how far each motor's tilt part moved with the group's yaw part, and its error.
    """

    def best(candidates: dict[int, float]) -> int | None:
        motor = max(candidates, key=candidates.__getitem__, default=None)
        if motor is None:
            return None
        least = max(_TILT_PER_YAW[0], _NAMING_ERRORS * slopes[motor][1])
        return motor if least <= candidates[motor] <= _TILT_PER_YAW[1] else None

    return (
        best({motor: slope for motor, (slope, _) in slopes.items() if motor in group}),
        best({motor: -slope for motor, (slope, _) in slopes.items() if motor not in group}),
    )


def list_motors(motors: Sequence[int]) -> str:
    """As "1, 3 and 5"."""
    *others, last = map(str, motors)
    return f"{', '.join(others)} and {last}" if others else last


def _of_group(
    group: list[int],
    usual: float,
    value: float,
    when: str,
    need: float,
    slopes: dict[int, tuple[float, float]],
) -> Wording:
    names = f"motors {list_motors(group)}"
    text = (
        f"The share of {names}, which spin one way, rose from {usual:+.1f}% to {value:+.1f}% "
        f"{when}. One of them may need {need:.0f}% more drive, or an arm may be twisted."
    )
    likeliest = max(group, key=lambda motor: slopes[motor][0])
    if slopes[likeliest][0] >= _TILT_PER_YAW[0]:
        text += f" Motor {likeliest} is the likeliest."
    return Wording(text, _ADVICE.format(f"the arms, and at {names}"), usual, value, "%")


def _judge_unsplit(aircraft: Aircraft, series: Series) -> Iterator[Finding]:
    motor = series.instance
    end = len(series.values)

    def worded(when: str, usual: float, value: float) -> Wording:
        text = (
            f"Against the mean of all motors, motor {motor} went from {usual:+.1f}% to "
            f"{value:+.1f}% {when}. It may be weaker, or the load may have moved."
        )
        return Wording(text, _ADVICE.format(f"motor {motor}"), usual, value, "%", motor)

    def is_sudden_change(usual: float, value: float) -> bool:
        return value - usual >= UNSPLIT_SUDDEN_FLOOR_PERCENT and abs(value) > abs(usual)

    rise = find_rise(series.values, UNSPLIT_GRADUAL_FLOOR_PERCENT)
    if rise and (rise.is_gradual or is_sudden_change(rise.before, rise.now)):
        count = end - rise.onset
        when = f"over the last {count} flights" if rise.is_gradual else f"{count} flights ago"
        yield finding_of_rise(aircraft, series, rise, worded(when, rise.before, rise.now))
        end = rise.onset
    for standout in find_standouts(series.values, UNSPLIT_SUDDEN_FLOOR_PERCENT):
        at, value = standout.position, float(series.values[standout.position])
        if at < end and is_sudden_change(standout.usual, value):
            wording = worded("in one flight", standout.usual, value)
            yield finding_of_standout(aircraft, series, at, wording)
