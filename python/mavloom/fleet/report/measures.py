"""Judges the figures that matter by their ratio to what is usual for the aircraft."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mavloom.fleet.report.findings import Wording, finding_of_rise, finding_of_standout
from mavloom.fleet.report.model import Aircraft, Finding, Series
from mavloom.fleet.report.statistics import (
    Values,
    find_rise,
    find_standouts,
    latest_change,
    least_rise_seen,
)


@dataclass(frozen=True)
class Measure:
    """A figure, and the least changes of it that matter."""

    title: str
    unit: str
    """The unit of the store's values."""
    shown_unit: str
    shown_factor: float
    negligible: float
    """Smaller values count as this much, since a ratio between them means nothing."""
    gradual_ratio: float
    sudden_ratio: float
    """It is the larger, because another payload or pack changes a figure at once."""
    advice: str
    sudden_above: float = 0
    """A sudden change counts only if it ends above this value."""

    def show(self, value: float) -> str:
        """The value with about three digits, and its unit."""
        shown = value * self.shown_factor
        decimals = 0 if abs(shown) >= 100 else 1 if abs(shown) >= 3 else 2
        return f"{shown:.{decimals}f}{self.shown_unit}"

    def is_sudden_change(self, usual: float, value: float) -> bool:
        """Whether a change from one flight to the next is more than a load or a pack explains."""
        return value >= max(self.sudden_ratio * usual, self.sudden_above)


MEASURES = {
    "vibration": Measure(
        title="Vibration",
        unit="m/s^2",
        shown_unit="\N{NO-BREAK SPACE}m/s²",
        shown_factor=1,
        negligible=0.3,
        gradual_ratio=1.35,
        sudden_ratio=1.6,
        advice="Look at the propellers, the motors' bearings and the flight controller's mount.",
    ),
    "battery_resistance": Measure(
        title="Battery resistance",
        unit="ohm",
        shown_unit="\N{NO-BREAK SPACE}mΩ",
        shown_factor=1000,
        negligible=0.003,
        gradual_ratio=1.35,
        sudden_ratio=2,
        advice="Test the pack, and look at its connector. Cold raises a pack's resistance too.",
    ),
    "hover_throttle": Measure(
        title="Hover throttle",
        unit="%",
        shown_unit="%",
        shown_factor=1,
        negligible=5,
        gradual_ratio=1.12,
        sudden_ratio=1.2,
        sudden_above=65,
        advice="Unless it carries more than it did, look at the propellers, motors and packs.",
    ),
}


def _logarithms_of(series: Series) -> Values:
    return np.log(np.maximum(series.values, MEASURES[series.name].negligible))


def least_measure_rise_percent(series: Series) -> float:
    """About the least drift that the series' scatter would let show."""
    floor = math.log(MEASURES[series.name].gradual_ratio)
    return 100 * math.expm1(least_rise_seen(_logarithms_of(series), floor))


def latest_change_percent(series: Series) -> float:
    """How far the last flights lie above the earlier ones, whatever the scatter."""
    return 100 * math.expm1(latest_change(_logarithms_of(series)))


def judge_measure(aircraft: Aircraft, series: Series) -> Iterator[Finding]:
    """Gives the series' lasting rise, if it has one, and the flights that stand out before it."""
    measure = MEASURES[series.name]
    title = measure.title
    if series.instance:
        title = f"{title} of pack {series.instance + 1}"
    logarithms = _logarithms_of(series)
    end = len(logarithms)

    def worded(text: str, usual: float, value: float) -> Wording:
        return Wording(text, measure.advice, usual, value, measure.unit)

    if rise := find_rise(logarithms, math.log(measure.gradual_ratio)):
        before, now = math.exp(rise.before), math.exp(rise.now)
        change = f"from {measure.show(before)} to {measure.show(now)} ({now / before - 1:+.0%})"
        count = end - rise.onset
        if rise.is_gradual or measure.is_sudden_change(before, now):
            text = (
                f"{title} has been rising over the last {count} flights, {change}."
                if rise.is_gradual
                else f"{title} jumped {count} flights ago, {change}, and has stayed there."
            )
            yield finding_of_rise(aircraft, series, rise, worded(text, before, now))
            end = rise.onset
    for standout in find_standouts(logarithms, math.log(measure.sudden_ratio)):
        usual, value = math.exp(standout.usual), float(series.values[standout.position])
        if standout.position < end and measure.is_sudden_change(usual, value):
            text = (
                f"{title} was {measure.show(value)} in one flight, {value / usual:.1f} times "
                f"this aircraft's usual {measure.show(usual)}."
            )
            wording = worded(text, usual, value)
            yield finding_of_standout(aircraft, series, standout.position, wording)
