"""Where a store lies, and the files in it."""

import json
import os
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from platformdirs import user_data_path

from kgcluster.errors import InputError, ServerError

_NAME = re.compile(r"\w[\w .-]*")


@dataclass(frozen=True)
class State:
    """What a store remembers. `pid` is set only once that server has said that it is ready."""

    release: str | None = None
    bolt_port: int = 0
    http_port: int = 0
    pid: int | None = None


class StoreFolder:
    """A Neo4j home that is ours alone: a folder with other things in it is never used."""

    def __init__(self, name_or_path: str | os.PathLike[str]) -> None:
        if isinstance(name_or_path, str) and _NAME.fullmatch(name_or_path):
            name_or_path = user_data_path("kgcluster", False) / "stores" / name_or_path
        self.home = Path(name_or_path).expanduser().resolve()
        self.marker = self.home / "kgcluster-store"
        self.lock = self.home / "lock"
        self.password = self.home / "password"
        self.settings = self.home / "conf" / "neo4j.conf"
        self.log = self.home / "logs" / "console.log"
        self.plugins = self.home / "plugins"
        self._data = self.home / "data"
        self._state = self.home / "state.json"

    def exists(self) -> bool:
        return self.marker.is_file()

    def create(self) -> None:
        if os.pathsep in str(self.home):
            raise InputError(
                f"Java cannot use {self.home}, as it has a '{os.pathsep}' in it. "
                "Choose another place with --store."
            )
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # In this order, since another first start may add the marker, and then more, meanwhile.
        if any(self.home.iterdir()) and not self.exists():
            raise InputError(
                f"{self.home} holds other files and is not a kgcluster store. "
                "Give --store a name, or a new or empty folder. Nothing was changed."
            )
        self.marker.touch()
        self.home.chmod(0o700)

    def has_data(self) -> bool:
        return (self._data / "databases" / "system").exists()

    def delete_data(self) -> None:
        """Renamed first, so that an interruption cannot leave half a database."""
        doomed = self.home / "deleted"
        shutil.rmtree(doomed, ignore_errors=True)
        if self._data.exists():
            self._data.rename(doomed)
            shutil.rmtree(doomed)
        shutil.rmtree(self.log.parent, ignore_errors=True)

    def read_state(self) -> State:
        try:
            return State(**json.loads(self._state.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return State()  # all of it can be chosen anew

    def write_state(self, state: State) -> None:
        write_private(self._state, json.dumps(asdict(state)))

    def read_password(self) -> str:
        if not self.password.exists():
            raise ServerError(
                f"The password file {self.password} is gone. Put it back, "
                "or start again with an empty graph: kgcluster db reset"
            )
        return self.password.read_text("utf-8").strip()


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, with one that only its owner can read."""
    draft = path.with_name(path.name + ".new")
    draft.touch(mode=0o600)
    draft.write_text(text, "utf-8")
    draft.replace(path)
