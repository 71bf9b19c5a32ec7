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
    MIN_FLIGHTS,
    Rise,
    Values,
    find_rise,
    find_standouts,
    least_rise_seen,
    neighbours_of,
    scatter_of,
    slope_on,
    undoes_a_fall,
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
# It takes this many to blame a motor for a jump that looks like a repair.
_CERTAIN_ERRORS = 4.5
_LEVEL_FLIGHTS = 3
_ADVICE = "Before the next flight, look at {}: propeller, bearings, ESC and wiring."


def split_by_spin(yaw: Sequence[Series]) -> list[tuple[list[int], Series]]:
    """Groups the motors whose yaw parts move together, each group with one series for all."""
    yaw = [each for each in _in_common(yaw) if len(each.values)]
    same = [each for each in yaw if each.values @ yaw[0].values > 0]
    other = [each for each in yaw if each not in same]
    return [
        ([each.instance or 0 for each in group], replace(group[0], name=BALANCE))
        for group in (same, other)
        if group
    ]


def judge_motors(aircraft: Aircraft, series: Sequence[Series]) -> list[Finding]:
    """Judges the motors' series of one scale."""
    split = _with_parts(series)
    if not split:
        balance = (each for each in series if each.name == BALANCE)
        return [finding for each in balance for finding in _judge_unsplit(aircraft, each)]
    motors = _Motors(
        aircraft,
        {each.instance or 0: each for each in split if each.name == BALANCE},
        {each.instance or 0: each.values for each in split if each.name == TILT},
    )
    groups = split_by_spin([each for each in split if each.name == YAW])
    findings = [finding for group, yaw in groups for finding in motors.judge(group, yaw)]
    is_explained = any(finding.kind != "standout" for finding in findings)
    if not is_explained and (finding := motors.judge_tilt(groups)):
        findings.append(finding)
    return findings


def least_motor_rise_percent(series: Sequence[Series]) -> float:
    """About how much more drive a motor must need before the series' scatter lets it show."""
    split = _with_parts(series)
    count = sum(each.name == BALANCE for each in series)

    def least(name: str, floor: float) -> float:
        own = (each.values for each in split or series if each.name == name)
        return max(least_rise_seen(values, floor) for values in own if len(values) >= MIN_FLIGHTS)

    if not split:
        return least(BALANCE, UNSPLIT_GRADUAL_FLOOR_PERCENT)
    by_tilt = max(UNSPLIT_GRADUAL_FLOOR_PERCENT, least(TILT, 0) * count / 2)
    return max(GRADUAL_FLOOR_PERCENT, min(least(YAW, 0) * count, by_tilt))


def _with_parts(series: Sequence[Series]) -> list[Series]:
    """The series over the flights that have both parts, or none if those are too few or too old."""
    if {each.name for each in series} != {BALANCE, TILT, YAW}:
        return []
    common = _in_common(series)
    positions = common[0].positions
    every = max((each.positions for each in series), key=len)
    is_enough = len(positions) >= MIN_FLIGHTS and positions[-1] >= every[-_LEVEL_FLIGHTS]
    return common if is_enough else []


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
        weaker, _ = _suspects(group, slopes)
        if not rise.is_gradual and (
            need < SUDDEN_FLOOR_PERCENT
            or _is_repair(yaw.values, rise.onset, rise.now, group, slopes)
        ):
            return None
        if weaker is None:
            count = len(yaw.values) - rise.onset
            when = f"over the last {count} flights" if rise.is_gradual else f"{count} flights ago"
            wording = _of_group(group, rise.before, rise.now, when, need, slopes)
            return finding_of_rise(self.aircraft, yaw, rise, wording)
        return self._weakening(weaker, rise, need)

    def judge_tilt(self, groups: list[tuple[list[int], Series]]) -> Finding | None:
        """Outdoors the yaw part can scatter widely, so a drift may show only in the tilt part."""
        count = len(self.balance)
        floor = 2 * UNSPLIT_GRADUAL_FLOOR_PERCENT / count
        rises = [
            (rise, motor, yaw)
            for group, yaw in groups
            for motor in group
            if (rise := find_rise(self.tilt[motor], floor)) and rise.is_gradual
        ]
        if not rises:
            return None
        rise, motor, yaw = max(rises, key=lambda each: each[0].now - each[0].before)
        slope, error = slope_on(rise.fitted, yaw.values[rise.baseline_start :])
        # A yaw part that clearly did not follow shows that the load has moved.
        if slope + _NAMING_ERRORS * error < 1 / _TILT_PER_YAW[1]:
            return None
        finding = self._weakening(motor, rise, (rise.now - rise.before) * count / 2)
        if slope >= _NAMING_ERRORS * error:
            return finding
        return replace(finding, text=f"{finding.text} A load that creeps would look the same.")

    def _weakening(self, weaker: int, rise: Rise, need: float) -> Finding:
        series = self.balance[weaker]
        start, count = rise.baseline_start, len(series.values) - rise.onset
        before = float(np.median(series.values[start : max(rise.onset, start + _LEVEL_FLIGHTS)]))
        now = float(np.median(series.values[-_LEVEL_FLIGHTS:]))
        what = (
            f"has been weakening over the last {count} flights"
            if rise.is_gradual
            else f"became weaker {count} flights ago"
        )
        text = (
            f"Motor {weaker} {what}: it now needs about {need:.0f}% more drive for the same "
            f"thrust. Against the mean of all motors, it went {_from_to(before, now)}."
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
        weaker, _ = _suspects(group, slopes)
        if _is_repair(yaw.values, at, value, group, slopes):
            return None
        if weaker is None:
            wording = _of_group(group, usual, value, "in one flight", need, slopes)
            return finding_of_standout(self.aircraft, yaw, at, wording)
        series = self.balance[weaker]
        usual, value = _usual_around(series.values, at), float(series.values[at])
        text = (
            f"Motor {weaker} needed about {need:.0f}% more drive than usual in one flight. "
            f"Against the mean of all motors, it was at {signed_percent(value)}, and usually is at "
            f"{signed_percent(usual)}."
        )
        wording = Wording(text, _ADVICE.format(f"motor {weaker}"), usual, value, "%", weaker)
        return finding_of_standout(self.aircraft, series, at, wording)


def _is_repair(
    yaw: Values, onset: int, level: float, group: list[int], slopes: dict[int, tuple[float, float]]
) -> bool:
    """Whether a jump of one group's share is better explained by a new motor among the others."""
    weaker, stronger = _suspects(group, slopes)
    if weaker is None and stronger is not None:
        return True
    if weaker is not None and stronger is None:
        slope, error = slopes[weaker]
        if slope >= _CERTAIN_ERRORS * error:
            return False
    return undoes_a_fall(yaw, onset, level)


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


def signed_percent(value: float) -> str:
    """As "+1.5%", and never "-0.0%"."""
    return f"{round(value, 1) + 0:+.1f}%"


def _from_to(before: float, now: float) -> str:
    return f"from {signed_percent(before)} to {signed_percent(now)}"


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
        f"The share of {names}, which spin one way, rose {_from_to(usual, value)} {when}. "
        f"One of them may need {need:.0f}% more drive."
    )
    likeliest = max(group, key=lambda motor: slopes[motor][0])
    if slopes[likeliest][0] >= _TILT_PER_YAW[0]:
        text += f" Motor {likeliest} is the likeliest."
    text += " A twisted arm, or a new motor among the others, would look the same."
    return Wording(text, _ADVICE.format(f"the arms, and at {names}"), usual, value, "%")


def _judge_unsplit(aircraft: Aircraft, series: Series) -> Iterator[Finding]:
    motor = series.instance
    end = len(series.values)

    def worded(when: str, usual: float, value: float) -> Wording:
        text = (
            f"Against the mean of all motors, motor {motor} went {_from_to(usual, value)} "
            f"{when}. It may be weaker, or the load may have moved."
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
