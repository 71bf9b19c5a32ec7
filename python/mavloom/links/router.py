"""The router, in the background of a Python program."""

import os
from collections.abc import Sequence
from typing import Any

from mavloom import _core
from mavloom.dialect import DialectLike, PathLike, as_dialect
from mavloom.errors import MissingKeyError
from mavloom.links.hub import HubOwner


class Router(HubOwner):
    """Routes between links as `mavloom route` does, on a thread that never needs the GIL.

        with mavloom.Router("/dev/ttyUSB0", "udpout:127.0.0.1:14550", record="logs") as router:
            router.wait()

    `config` is one or several configuration files, whose links are opened too. `record` is a folder
    for tlogs of all traffic or, with `record_armed`, of each flight. Its notices go to the logger
    "mavloom.router".
    """

    def __init__(
        self,
        *links: str,
        config: PathLike | Sequence[PathLike] | None = None,
        record: PathLike | None = None,
        record_armed: bool = False,
        dialect: DialectLike = None,
    ) -> None:
        files = [config] if isinstance(config, str | os.PathLike) else list(config or ())
        self._core = _core.Router(links, files, record, record_armed, as_dialect(dialect))
        super().__init__(self._core, "mavloom.router")

    @property
    def links(self) -> list[str]:
        """The links' names: what `?name=` gave, or else their spellings."""
        return [link["name"] for link in self._links()]

    @property
    def ports(self) -> dict[str, int]:
        """The port of each listening link, by its name. The system chooses one for port 0."""
        return {link["name"]: link["local_port"] for link in self._links() if link["local_port"]}

    def add_link(self, link: str) -> str:
        """Opens another link, and returns its name. If that fails, the others carry on."""
        name: str = self._hub.link_statistics(self._core.add_link(link))["name"]
        return name

    def remove_link(self, name: str) -> None:
        """Closes the link with this name."""
        ids = {link["name"]: link["id"] for link in self._links()}
        if name not in ids:
            raise MissingKeyError(f"no link is named {name!r}. The links are {list(ids)}")
        self._core.remove_link(ids[name])

    def _links(self) -> list[dict[str, Any]]:
        links: list[dict[str, Any]] = self.statistics()["links"]
        return links

    def __repr__(self) -> str:
        return f"<mavloom.Router {'closed' if self.closed else self.links}>"
