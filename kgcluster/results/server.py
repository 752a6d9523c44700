"""What `db status` tells."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Status:
    """The state of a store. `uri`, `browser_url` and `pid` are None unless it is running."""

    running: bool
    uri: str | None
    browser_url: str | None
    pid: int | None
    password_file: str | None
    path: str
    release: str | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
