"""Draws a figure over an aircraft's flights.

The lines are an SVG that stretches to its box. The labels are HTML, so they keep their size.
"""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mavloom.fleet.report.model import Aircraft, Finding
from mavloom.fleet.report.statistics import HORIZON_FLIGHTS, Values

_WIDTH = 1000
_HEIGHT = 300
_COLOURS = 8
_MOST_GRID_STEPS = 4
_MOST_DOTTED_FLIGHTS = 40


class Line(NamedTuple):
    """One line of a chart."""

    label: str
    positions: NDArray[np.int64]
    values: Values
    motor: int | None = None


def draw_chart(
    aircraft: Aircraft,
    title: str,
    lines: Sequence[Line],
    findings: Sequence[Finding],
    least_range: tuple[float, float],
) -> str:
    """Draws the latest flights, and shades those of the findings.

    The axis covers at least `least_range`, so that a harmless scatter looks small.
    """
    shown = np.unique(np.concatenate([line.positions for line in lines]))[-HORIZON_FLIGHTS:]
    lines = [
        line._replace(positions=line.positions[kept], values=line.values[kept])
        for line in lines
        if (kept := line.positions >= shown[0]).any()
    ]
    ticks = _ticks(
        min(least_range[0], *(line.values.min() for line in lines)),
        max(least_range[1], *(line.values.max() for line in lines)),
    )
    slot = _WIDTH / len(shown)
    shapes = []
    for finding in findings:
        first = np.searchsorted(shown, finding.positions[0])
        end = np.searchsorted(shown, finding.positions[1], side="right")
        if end > first:
            shapes.append(
                f'<rect class="{"now" if finding.needs_attention else "past"}" '
                f'x="{first * slot:.0f}" width="{(end - first) * slot:.0f}" height="{_HEIGHT}"/>'
            )
    grid = "".join(f"M0 {y:.0f}H{_WIDTH}" for y in np.linspace(0, _HEIGHT, len(ticks)))
    shapes.append(f'<path class="grid" d="{grid}"/>')

    suspects = {finding.motor for finding in findings if finding.needs_attention} - {None}
    legend = []
    for index, line in enumerate(lines):
        xs = (np.searchsorted(shown, line.positions) + 0.5) * slot
        ys = (ticks[-1] - line.values) / (ticks[-1] - ticks[0]) * _HEIGHT
        points = [f"{x:.0f} {y:.0f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        style = f"c{index % _COLOURS}"
        if suspects and line.motor:
            style += " suspect" if line.motor in suspects else " other"
        shapes.append(f'<path class="line {style}" d="M{" ".join(points)}"/>')
        dotted = points if len(shown) <= _MOST_DOTTED_FLIGHTS else points[-1:]
        shapes.append(f'<path class="dots {style}" d="M{"h.01M".join(dotted)}h.01"/>')
        if line.label:
            legend.append(f'<span><i class="c{index % _COLOURS}"></i>{escape(line.label)}</span>')

    labels = "".join(f"<span>{tick:g}</span>" for tick in reversed(ticks))
    ends = (_flight_label(aircraft, shown[i]) for i in (0, -1))
    return (
        f'<div class="chart"><div class="y">{labels}</div>'
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" preserveAspectRatio="none" role="img" '
        f'aria-label="{escape(title)} by flight">{"".join(shapes)}</svg>'
        f'<div class="x">{"".join(f"<span>{end}</span>" for end in ends)}</div></div>'
        f'<div class="legend">{"".join(legend)}</div>'
    )


def _flight_label(aircraft: Aircraft, position: int) -> str:
    number = sum(flight.flew for flight in aircraft.flights[: position + 1])
    start = aircraft.flights[position].start_utc
    date = f" · {start.date()}" if start and aircraft.ordering != "name" else ""
    return f"Flight {number:,}{date}"


def _ticks(low: float, high: float) -> list[float]:
    """Round values in even steps, from `low` or below to `high` or above."""
    least_step = (high - low) / _MOST_GRID_STEPS or 1
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least_step)
    first = math.floor(low / step)
    return [i * step for i in range(first, max(math.ceil(high / step), first + 1) + 1)]
