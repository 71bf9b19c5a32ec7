"""Missions, fences and rally points, apart from any vehicle."""

import json
import logging
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, SupportsFloat

from mavloom import _core
from mavloom.dialect import PathLike
from mavloom.drone.flight import number_text
from mavloom.errors import InvalidArgumentError

_LEADING_PARAMS = 4

_logger = logging.getLogger("mavloom")
_Row = tuple[str, str, list[float], bool]


@dataclass(frozen=True, slots=True)
class MissionItem:
    """One item, such as `MissionItem("WAYPOINT", 47.398, 8.546, 20)`. NaN means unset."""

    command: str | int
    """A MAV_CMD by number, or by name with or without "NAV_" or "DO_"."""
    latitude_deg: float = 0
    """This and the next two are the command's fifth to seventh parameters."""
    longitude_deg: float = 0
    height_m: float = 0
    _: KW_ONLY
    params: Sequence[float] = ()
    """Its first four parameters, and 0 for those left out. A DO_JUMP counts items from 1."""
    frame: str | None = None
    """A MAV_FRAME, such as "GLOBAL" for sea level. By default the height is above home."""
    autocontinue: bool = True


@dataclass(slots=True)
class Plan:
    """What a mission file holds, whichever autopilot it is for."""

    mission: list[MissionItem] = field(default_factory=list)
    """The items, without home."""
    fence: list[MissionItem] = field(default_factory=list)
    rally: list[MissionItem] = field(default_factory=list)
    _: KW_ONLY
    home: MissionItem | None = None
    firmware_type: int = field(default=0, repr=False)
    """This and the next three are QGroundControl's settings, which no vehicle is sent."""
    vehicle_type: int = field(default=2, repr=False)
    cruise_speed: float = field(default=15, repr=False)
    hover_speed: float = field(default=5, repr=False)

    @staticmethod
    def read(path: PathLike) -> "Plan":
        """Reads a file of QGroundControl, Mission Planner, MAVProxy or ArduPilot, or KML."""
        return plan_of(json.loads(_core.Plan.read_as_json(path)))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes a .plan, or a .waypoints or .txt, which holds only one of the three lists."""
        core_plan(self).save(path, overwrite)


PlanLike = Plan | PathLike | Sequence[MissionItem]
"""A plan, its file, or the items of a mission."""


def plan_of(found: dict[str, Any]) -> Plan:
    """Makes a plan of the library's JSON, and logs what was skipped."""
    for note in found.pop("notes"):
        _logger.warning("%s", note)
    for name in "mission", "fence", "rally":
        found[name] = [_item_of(row) for row in found[name]]
    if "home" in found:
        found["home"] = _item_of(found["home"])
    return Plan(**found)


def core_plan(given: PlanLike) -> _core.Plan:
    """Turns an argument into the library's plan."""
    if isinstance(given, Plan):
        plan = given
    elif isinstance(given, str | os.PathLike):
        plan = Plan.read(given)
    else:
        plan = Plan(list(given))
    return _core.Plan.of(
        None if plan.home is None else _row_of(plan.home),
        [[_row_of(item) for item in items] for items in (plan.mission, plan.fence, plan.rally)],
        plan.firmware_type,
        plan.vehicle_type,
        plan.cruise_speed,
        plan.hover_speed,
    )


def _item_of(row: _Row) -> MissionItem:
    command, frame, values, autocontinue = row
    *params, latitude_deg, longitude_deg, height_m = map(float, values)
    return MissionItem(
        command,
        latitude_deg,
        longitude_deg,
        height_m,
        params=tuple(params),
        frame=frame,
        autocontinue=autocontinue,
    )


def _row_of(item: MissionItem) -> _Row:
    if not isinstance(item, MissionItem):
        raise TypeError(f"a plan holds MissionItem, not {type(item).__name__}")
    if len(item.params) > _LEADING_PARAMS:
        raise InvalidArgumentError("params holds four values at most: the rest are the position")
    padding = [0.0] * (_LEADING_PARAMS - len(item.params))
    values = [*item.params, *padding, item.latitude_deg, item.longitude_deg, item.height_m]
    if not all(isinstance(value, SupportsFloat) for value in values):
        raise TypeError(f"the position and the params must be numbers in {item}")
    return number_text(item.command), item.frame or "", values, bool(item.autocontinue)
