"""Flying one vehicle, and using its services. `mavloom.aio` has the same for asyncio."""

from mavloom.drone.drone import Drone, connect
from mavloom.drone.files import FileEntry, Files
from mavloom.drone.missions import Missions, PlanFinding, PlanVerification
from mavloom.drone.parameters import ParameterDescription, ParameterLoad, Parameters
from mavloom.drone.plan import MissionItem, Plan
from mavloom.drone.rates import Rates
from mavloom.drone.readiness import CheckItem, Readiness
from mavloom.drone.status import Home, Status, VehicleText
from mavloom.drone.stored_logs import StoredLog, StoredLogs
from mavloom.drone.texts import Texts

__all__ = [
    "CheckItem",
    "Drone",
    "FileEntry",
    "Files",
    "Home",
    "MissionItem",
    "Missions",
    "ParameterDescription",
    "ParameterLoad",
    "Parameters",
    "Plan",
    "PlanFinding",
    "PlanVerification",
    "Rates",
    "Readiness",
    "Status",
    "StoredLog",
    "StoredLogs",
    "Texts",
    "VehicleText",
    "connect",
]
