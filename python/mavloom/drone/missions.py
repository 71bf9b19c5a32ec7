"""The mission, fence and rally points that a vehicle holds."""

from dataclasses import dataclass, field
from typing import Literal

from mavloom._core import DroneCall
from mavloom.drone.connection import ProgressCallback, Service
from mavloom.drone.plan import Plan, PlanLike, core_plan, plan_of
from mavloom.links.arguments import integer_between

ListName = Literal["mission", "fence", "rally"]

_HIGHEST_ITEM = 65534


@dataclass(frozen=True, slots=True)
class PlanFinding:
    """Something about a plan that is wrong or doubtful."""

    severity: str
    """Either "error" or "warning"."""
    code: str
    list: str
    items: tuple[int, ...]
    """They are counted from 1, without home."""
    text: str


@dataclass(frozen=True, slots=True)
class PlanVerification:
    """It is true if the vehicle holds the plan, and that is sound. `str` gives it in words."""

    held: bool
    sound: bool
    differences: tuple[str, ...]
    findings: tuple[PlanFinding, ...]
    notes: tuple[str, ...]
    """What was not compared or judged, and why."""
    text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.held and self.sound

    def __str__(self) -> str:
        return self.text


class Missions(Service):
    """Uploads and downloads plans. Progress is in items."""

    def upload(
        self, plan: PlanLike, *, force: bool = False, progress: ProgressCallback | None = None
    ) -> None:
        """Uploads a plan, a file or a list of items, and confirms it by reading it back.

        Only the lists that have items are replaced, and all or none of them. If an old one cannot
        be put back after a failure, it is saved in the current folder, and the error says so.
        `force` uploads even if the autopilot would alter the items, or is flying its mission.
        """
        self._connection.run(DroneCall.upload_plan(core_plan(plan), force), progress)

    def download(self, *lists: ListName, progress: ProgressCallback | None = None) -> Plan:
        """Returns these lists, or else all that the vehicle has. `Plan.save` writes them."""
        return plan_of(self._connection.run(DroneCall.download_plan(lists), progress))

    def verify(self, plan: PlanLike) -> PlanVerification:
        """Compares a plan with what the vehicle holds, and judges it for its home and fence."""
        found = self._connection.run(DroneCall.verify_plan(core_plan(plan)))
        return PlanVerification(
            held=bool(found["held"]),
            sound=found["sound"],
            differences=tuple(
                f"{each['list']}: {text}" for each in found["lists"] for text in each["differences"]
            ),
            findings=tuple(
                PlanFinding(**each | {"items": tuple(each["items"])}) for each in found["findings"]
            ),
            notes=tuple(found["notes"]),
            text=found["text"],
        )

    def clear(self, name: ListName = "mission", *, force: bool = False) -> None:
        """Empties a list. Only with `force` does it clear a mission that is being flown."""
        self._connection.run(DroneCall.clear_list(name, force))

    def set_current(self, item: int) -> None:
        """Makes an item the next. ArduPilot's first is 1, and PX4's is 0."""
        item = integer_between("item", item, 0, _HIGHEST_ITEM)
        self._connection.run(DroneCall.set_current_item(item))
