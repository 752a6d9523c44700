"""JSON-LD whose contexts are all in place, so that the parser has nothing to fetch."""

import json
from pathlib import Path
from typing import Any

from kgcluster.errors import InputError, LimitError
from kgcluster.loaders import limits
from kgcluster.loaders.files import File


def self_contained(file: File, context_path: str | None) -> bytes:
    """The document, with the user's local copy standing in for every context given by address."""
    document = _parsed(file)
    local = None if context_path is None else _parsed(File(Path(context_path)))
    if isinstance(local, dict):
        local = local.get("@context", local)

    def in_place(context: Any) -> list[Any]:
        if isinstance(context, list):
            return [part for item in context for part in in_place(item)]
        address = context.get("@import") if isinstance(context, dict) else context
        if not isinstance(address, str):
            return [context]
        if local is None or address is not context:
            raise InputError(
                f"{file.name}: its @context refers to {address}, which kgcluster does not open. "
                "Save that document and pass it with --context FILE, or paste it in."
            )
        return local if isinstance(local, list) else [local]

    pending = [(document, 1)]
    while pending:
        part, depth = pending.pop()
        if depth > limits.NESTING:
            raise _too_deep(file)
        if isinstance(part, dict) and "@context" in part:
            part["@context"] = in_place(part["@context"])
        inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
        pending.extend((item, depth + 1) for item in inner if isinstance(item, dict | list))
    return json.dumps(document).encode()


def _parsed(file: File) -> Any:
    try:
        return json.loads(file.text())
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}:{error.lineno}: not valid JSON: {error.msg}.") from None
    except ValueError as error:
        raise InputError(f"{file.name}: not valid JSON: {error}.") from None
    except RecursionError:
        raise _too_deep(file) from None


def _too_deep(file: File) -> LimitError:
    return LimitError(f"{file.name}: it nests deeper than the limit of {limits.NESTING} levels.")
