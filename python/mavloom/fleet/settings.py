"""All that decides a log's rows, apart from its bytes."""

import hashlib
import json
from dataclasses import dataclass

from mavloom import _core
from mavloom.analysis import Threshold, analyser_version
from mavloom.dialect import PathLike


@dataclass(frozen=True)
class Settings:
    """Workers get these from the run, and so need no threshold file of their own."""

    analyzer: str
    thresholds: dict[str, Threshold]
    digest: str
    """It tells one set of thresholds from another."""
    signals: bool

    @classmethod
    def load(cls, threshold_file: PathLike | None, *, signals: bool) -> "Settings":
        """Reads the threshold file, if there is one."""
        thresholds: dict[str, Threshold] = {}
        changes = [] if threshold_file is None else _core.read_thresholds(threshold_file)
        for rule, threshold, hold in changes:
            if threshold is not None:
                thresholds.setdefault(rule, {})["threshold"] = threshold
            if hold is not None:
                thresholds.setdefault(rule, {})["hold"] = hold
        digest = hashlib.sha256(json.dumps(thresholds, sort_keys=True).encode()).hexdigest()[:16]
        digest = digest if thresholds else "default"
        return cls(analyser_version(), thresholds, digest, signals)

    def columns(self) -> dict[str, object]:
        """How the table `logs` records them."""
        return {
            "analyzer": self.analyzer,
            "settings": self.digest,
            "has_signals": self.signals,
        }
