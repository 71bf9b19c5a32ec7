"""What went wrong in a flight, how it shook, and how well it is tuned."""

from mavloom.analysis.findings import (
    Argument,
    Cause,
    Evidence,
    Figure,
    Finding,
    RecordLocation,
    Rule,
    Span,
)
from mavloom.analysis.flights import Flight, Phase, Signal
from mavloom.analysis.inputs import is_log, kind_of_name, logs_in, sha256_of
from mavloom.analysis.report import Report, Threshold, analyser_version, analyze
from mavloom.analysis.responses import Curve, RefusedResponse, Responses, StepResponse, response
from mavloom.analysis.sessions import File, Identity, Session
from mavloom.analysis.spectra import Notch, Peak, Spectra, Spectrum, spectrum

__all__ = [
    "Argument",
    "Cause",
    "Curve",
    "Evidence",
    "Figure",
    "File",
    "Finding",
    "Flight",
    "Identity",
    "Notch",
    "Peak",
    "Phase",
    "RecordLocation",
    "RefusedResponse",
    "Report",
    "Responses",
    "Rule",
    "Session",
    "Signal",
    "Span",
    "Spectra",
    "Spectrum",
    "StepResponse",
    "Threshold",
    "analyser_version",
    "analyze",
    "is_log",
    "kind_of_name",
    "logs_in",
    "response",
    "sha256_of",
    "spectrum",
]
