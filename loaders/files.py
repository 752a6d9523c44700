"""A file that the user named: unpacked, checked against the limits, and decoded."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from kgcluster.errors import InputError, LimitError, did_you_mean
from kgcluster.loaders import limits

_CHUNK_BYTES = 1 << 20
_HEAD_CHARACTERS = 1 << 16


class File:
    """Making one reads the file through once, so that every later read is within the limits."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        if not path.is_file():
            raise InputError(_why_no_file(path))
        self.path = path
        self.name = str(path)
        self.encoding = encoding
        self._packed = path.suffix.lower() == ".gz"
        inner = Path(path.stem) if self._packed else path
        self.stem, self.suffix = inner.stem, inner.suffix.lower()
        self.double_brackets = 0  # about how often `<<` occurs
        self.digest = self._checked_digest()
        self.is_empty = self.digest == hashlib.sha256().hexdigest()

    @contextmanager
    def bytes(self) -> Iterator[IO[bytes]]:
        try:
            with gzip.open(self.path) if self._packed else self.path.open("rb") as stream:
                yield cast(IO[bytes], stream)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{self.name}: this is not a whole gzip file ({error}).") from None
        except OSError as error:
            raise InputError(f"{self.name}: cannot read it: {error.strerror}.") from None

    @contextmanager
    def lines(self) -> Iterator[IO[str]]:
        """The text, without a byte order mark, and with every line ending as a newline."""
        try:
            with self.bytes() as stream:
                yield io.TextIOWrapper(stream, self.encoding or "utf-8-sig")
        except UnicodeError:
            raise InputError(
                f"{self.name}: this is not {self.encoding or 'UTF-8'} text. Name its encoding with "
                "--encoding, such as cp1252, latin-1 or utf-16, or save it as UTF-8."
            ) from None
        except LookupError as error:
            if type(error) is not LookupError:
                raise
            raise InputError(f"--encoding {self.encoding}: no such text encoding.") from None

    def text(self) -> str:
        with self.lines() as stream:
            return stream.read()

    @cached_property
    def head(self) -> str:
        """The start of the text: enough to tell the format."""
        with self.lines() as stream:
            return stream.read(_HEAD_CHARACTERS)

    def _checked_digest(self) -> str:
        digest = hashlib.sha256()
        size = line = 0
        most = limits.FILE_BYTES
        if self._packed:
            allowed = max(limits.GZIP_ALLOWANCE, limits.GZIP_RATIO * self.path.stat().st_size)
            most = min(most, allowed)
        with self.bytes() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                digest.update(chunk)
                size += len(chunk)
                self.double_brackets += chunk.count(b"<<")
                line = len(chunk) - chunk.rfind(b"\n") - 1 if b"\n" in chunk else line + len(chunk)
                if size > most or self.path.stat().st_size > limits.FILE_BYTES:
                    raise LimitError(
                        f"{self.name}: it holds more than {most >> 20:,} MB, which is the limit "
                        f"({limits.FILE_BYTES >> 30} GB a file; {limits.GZIP_RATIO} times its "
                        "size if it is packed). Unpack or split it."
                    )
                if line > limits.LINE_BYTES:
                    raise LimitError(
                        f"{self.name}: a line is longer than the limit of "
                        f"{limits.LINE_BYTES >> 20} MB. Break it up."
                    )
        return digest.hexdigest()


def _why_no_file(path: Path) -> str:
    if path.parts and path.parts[0] in ("http:", "https:", "ftp:"):
        return f"{path}: kgcluster opens no web address. Download the file, then load it."
    if path.exists():
        return f"{path}: this is not a regular file."
    beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
    return f"{path}: no such file.{did_you_mean(path.name, beside)}"
