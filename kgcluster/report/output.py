"""Write a result to a file: whole or not at all, and never over somebody's own work."""

import os
from pathlib import Path

from kgcluster.errors import InputError

CREDIT = "Written by kgcluster"


def check_output(path: str | os.PathLike[str], signature: str) -> Path:
    """Refuse a file that does not start with `signature`: it is not ours to replace."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent} to write {target.name} in.")
    if target.is_file():
        with target.open("rb") as existing:
            if existing.read(len(signature.encode())) not in (b"", signature.encode()):
                raise InputError(
                    f"{target} exists, and is not an earlier output of this kind. "
                    "Choose another name, or delete it first."
                )
    return target


def write_output(path: str | os.PathLike[str], text: str, signature: str) -> Path:
    """Write `text`, which starts with `signature`."""
    target = check_output(path, signature)
    content = text.encode(errors="backslashreplace")
    if target.exists() and not target.is_file():  # a pipe or a device
        target.write_bytes(content)
        return target
    real = target.resolve()
    draft = real.with_name(f".{real.name}.{os.getpid()}")
    try:
        draft.touch(real.stat().st_mode if real.exists() else 0o666)
        draft.write_bytes(content)
        draft.replace(real)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)
    return target
