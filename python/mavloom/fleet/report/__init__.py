"""Each aircraft's hours, causes and trends, and what stands out from its own history.

report = assess(Store("fleet-store").connect())
for finding in report.findings:
    print(finding.aircraft, finding.text, finding.path, finding.byte_offset)
"""

from mavloom.fleet.report.fleet_report import FleetReport, assess, write_report
from mavloom.fleet.report.model import Aircraft, Cause, Finding, Flight, Series, Trend

__all__ = [
    "Aircraft",
    "Cause",
    "Finding",
    "FleetReport",
    "Flight",
    "Series",
    "Trend",
    "assess",
    "write_report",
]
