"""Finds rises and single high values in a series of one figure, with one value for each flight.

A change counts only if it passes two tests: a floor of what matters physically, and a multiple of
the series' own scatter. The multiples were chosen with `bench/fleet_trends.py`.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Values = NDArray[np.float64]

MIN_FLIGHTS = 6
"""A shorter series is not judged."""
HORIZON_FLIGHTS = 200
"""A rise is looked for in this many of the latest flights."""
RISE_ERRORS = 4.5
"""A rise must be this many standard errors."""
LINE_FLIGHTS = 10
LINE_ERRORS = 6.5
"""Or the slope over that many flights must be this many. Noise does that once in 10,000 times."""
STANDOUT_SCATTERS = 6.0
"""A single flight must lie this many times the scatter above its neighbours."""

_FEWEST_IN_MEDIAN = 3
_RECENT_COUNTS = (3, 5, 10, 20)
_BASELINE_LAGS = (3, 5, 7, 10, 15, 20, 30, 50, 80, 120, 170)
_BASELINE_FLIGHTS = 30
_USUAL_QUANTILE = 0.85
_NEIGHBOURS = 10
# The values beside one that stands out may have at most this share of its excess.
_MOST_BESIDE_STANDOUT = 1 / 3
# A history may begin after the wear did, so the fall that it shows is less than the repair's jump.
_LEAST_FALL_PER_JUMP = 1 / 3
_FEWEST_IN_RAMP = 5
_SPIKE_SCATTERS = 4.0
# A ramp is believed only if its squared errors are less than a step's by this many variances.
_RAMP_ADVANTAGE_VARIANCES = 2.0
# The smallest four fifths of the differences between normal values average this many deviations.
_KEPT_SHARE = 0.8
_KEPT_MEAN_DEVIATIONS = 0.79
# The scatter of few flights is itself uncertain, so limits grow by 1 + this / (flights - 3).
_FEW_FLIGHTS_PENALTY = 3.0


@dataclass(frozen=True)
class Rise:
    """A series that is higher now than it was. Positions count the series' values from 0."""

    before: float
    now: float
    baseline_start: int
    onset: int
    is_gradual: bool
    fitted: Values
    """The ramp or step, less its mean, from `baseline_start` to the end."""


@dataclass(frozen=True)
class Standout:
    """One value far above those around it."""

    position: int
    usual: float


def scatter_of(values: Values) -> float:
    """A standard deviation from flight to flight, which a trend, a step or a spike hardly moves."""
    differences = np.diff(values)
    sizes = np.sort(np.abs(differences - np.median(differences)))
    return float(sizes[: round(_KEPT_SHARE * len(sizes))].mean()) / _KEPT_MEAN_DEVIATIONS


def _cautious_scatter(values: Values) -> float:
    return scatter_of(values) * (1 + _FEW_FLIGHTS_PENALTY / (len(values) - 3))


def least_rise_seen(values: Values, floor: float) -> float:
    """About how far the last few of at least `MIN_FLIGHTS` values must rise for `find_rise`."""
    baseline = min(len(values) - _FEWEST_IN_MEDIAN, _BASELINE_FLIGHTS)
    error = _error_of_change(_FEWEST_IN_MEDIAN, baseline)
    return max(floor, RISE_ERRORS * error * _cautious_scatter(values[-HORIZON_FLIGHTS:]))


def latest_change(values: Values) -> float:
    """How far the last few of at least `MIN_FLIGHTS` values lie above those before them."""
    earlier = values[:-_FEWEST_IN_MEDIAN][-_BASELINE_FLIGHTS:]
    return float(np.median(values[-_FEWEST_IN_MEDIAN:]) - np.median(earlier))


def _error_of_change(recent: int, baseline: int) -> float:
    """The standard error of the difference of two medians, for a scatter of 1."""
    return math.sqrt(math.pi / 2 * (1 / recent + 1 / baseline))


def find_rise(values: Values, floor: float) -> Rise | None:
    """Compares medians of the latest flights with medians of earlier ones, at several distances."""
    count = len(values)
    if count < MIN_FLIGHTS:
        return None
    first = max(0, count - HORIZON_FLIGHTS)
    scatter = _cautious_scatter(values[first:])
    latest = {n: float(np.median(values[-n:])) for n in _RECENT_COUNTS}
    now = latest[_FEWEST_IN_MEDIAN]
    best: tuple[float, float, int] | None = None
    for end in sorted({max(count - lag, first + _FEWEST_IN_MEDIAN) for lag in _BASELINE_LAGS}):
        start = max(first, end - _BASELINE_FLIGHTS)
        before = float(np.median(values[start:end]))
        for recent, level in latest.items():
            change = level - before
            error = _error_of_change(recent, end - start)
            if recent > count - end or change < max(floor, RISE_ERRORS * error * scatter):
                continue
            # Between two payloads or packs a median flips, but stays within what was usual.
            if level - np.quantile(values[start:end], _USUAL_QUANTILE) < change / 4:
                continue
            # After a repair, the latest flights are back down while the median is still up.
            if now - before < floor or values[-1] - before < change / 2 - 2 * scatter:
                continue
            if best is None or change / error > best[0]:
                best = (change / error, before, start)
    return _find_line(values, floor) if best is None else _fit_rise(values, best[1], now, best[2])


def _find_line(values: Values, floor: float) -> Rise | None:
    """Finds a steady climb over the latest flights, which medians of a short history can miss."""
    start = len(values) - LINE_FLIGHTS
    if start < 0:
        return None
    slope, error = slope_on(np.arange(LINE_FLIGHTS, dtype=np.float64), values[start:])
    before = float(np.median(values[start : start + _FEWEST_IN_MEDIAN]))
    now = float(np.median(values[-_FEWEST_IN_MEDIAN:]))
    if now - before < floor or slope < LINE_ERRORS * error:
        return None
    return _fit_rise(values, before, now, start)


def _fit_rise(values: Values, before: float, now: float, start: int) -> Rise:
    """Finds the ramp or the step, and its onset, that fits best once spikes are taken out."""
    values = values[start:]
    scatter = scatter_of(values)
    smooth = np.median(sliding_window_view(np.pad(values, 1, "edge"), 3), axis=1)
    values = np.where(np.abs(values - smooth) > _SPIKE_SCATTERS * scatter, smooth, values)
    centred = values - values.mean()
    positions = np.arange(len(values), dtype=np.float64)
    # Row i counts the flights from an onset at i.
    ramps = np.maximum(positions - positions[:, None] + 1, 0)

    def best_of(shapes: Values) -> tuple[float, int, Values]:
        shapes = shapes - shapes.mean(axis=1, keepdims=True)
        sizes = shapes @ centred / np.square(shapes).sum(axis=1)
        fits = shapes * sizes[:, None]
        errors = np.square(centred - fits).sum(axis=1)
        row = int(errors.argmin())
        return float(errors[row]), row, fits[row]

    ramp_errors, ramp_onset, ramp = best_of(ramps[: len(values) - _FEWEST_IN_RAMP + 1])
    step_errors, step_row, step = best_of(np.sign(ramps[1:-1]))
    if step_errors - ramp_errors > _RAMP_ADVANTAGE_VARIANCES * scatter**2:
        return Rise(before, now, start, start + ramp_onset, True, ramp)
    return Rise(before, now, start, start + step_row + 1, False, step)


def undoes_a_fall(values: Values, onset: int, level: float) -> bool:
    """Whether a jump to `level` at `onset` leads back to where the series once was."""
    if onset < _FEWEST_IN_MEDIAN:
        return False
    levels = np.median(sliding_window_view(values[:onset], _FEWEST_IN_MEDIAN), axis=1)
    # The latest of these may hold the jump already, since each flight after it can stand out.
    bottom = max(0, len(levels) - _FEWEST_IN_MEDIAN) + int(levels[-_FEWEST_IN_MEDIAN:].argmin())
    fall = levels[: bottom + 1].max() - levels[bottom]
    return bool(fall >= _LEAST_FALL_PER_JUMP * (level - levels[bottom]))


def find_standouts(values: Values, floor: float) -> list[Standout]:
    """Finds the values that jump above both the flights before them and those after them."""
    if len(values) < MIN_FLIGHTS:
        return []
    limit = max(floor, STANDOUT_SCATTERS * _cautious_scatter(values))
    runs: list[list[Standout]] = []
    for position in map(int, np.flatnonzero(values - values.min() >= limit)):
        sides = [side for side in neighbours_of(values, position) if len(side) >= _FEWEST_IN_MEDIAN]
        # The quick test spares the medians for nearly every flight.
        if any(values[position] - side.min() < limit for side in sides):
            continue
        usual = max(float(np.median(side)) for side in sides)
        if values[position] - usual < limit:
            continue
        if not runs or runs[-1][-1].position < position - 1:
            runs.append([])
        runs[-1].append(Standout(position, usual))
    return [each for run in runs if _has_steep_sides(values, run) for each in run]


def _has_steep_sides(values: Values, run: list[Standout]) -> bool:
    """Whether successive high values are a spike, and not a part of a ramp or a plateau."""
    first, last = run[0], run[-1]
    before = values[max(0, first.position - _FEWEST_IN_MEDIAN) : first.position]
    if last.position == len(values) - 1:
        # A fault that grows within the last two flights is too new to be a rise, and must count.
        sides = [(first, np.median(before))] if len(before) else []
    else:
        sides = [(last, values[last.position + 1]), *((first, each) for each in before[-1:])]
    return all(
        beside - high.usual <= _MOST_BESIDE_STANDOUT * (values[high.position] - high.usual)
        for high, beside in sides
    )


def neighbours_of(values: Values, position: int) -> tuple[Values, Values]:
    """The values just before a position, and those just after it."""
    return (
        values[max(0, position - _NEIGHBOURS) : position],
        values[position + 1 : position + 1 + _NEIGHBOURS],
    )


def slope_on(shape: Values, values: Values) -> tuple[float, float]:
    """How far `values` move for each unit of `shape`, and the standard error of that."""
    centred = shape - shape.mean()
    spread = float(centred @ centred)
    if spread == 0:
        return 0.0, math.inf
    slope = float(centred @ values) / spread
    residuals = values - values.mean() - slope * centred
    return slope, math.sqrt(float(residuals @ residuals) / (len(values) - 2) / spread)
