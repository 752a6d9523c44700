"""JSON-LD whose contexts are all in place, so that the parser has nothing to fetch."""

import json
from pathlib import Path
from typing import Any

from kgcluster.errors import InputError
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
            raise limits.too_deep(file.name)
        if isinstance(part, dict) and "@context" in part:
            part["@context"] = in_place(part["@context"])
            if any(map(_has_long_chain, part["@context"])):
                raise limits.too_deep(file.name)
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
        raise limits.too_deep(file.name) from None


def _has_long_chain(context: Any) -> bool:
    """Terms that are defined by other terms. The parser follows them on a stack that can end."""
    if not isinstance(context, dict):
        return False
    uses = {}
    for term, definition in context.items():
        texts = [term, *(definition.values() if isinstance(definition, dict) else [definition])]
        named = {t for text in texts if isinstance(text, str) for t in (text, text.split(":")[0])}
        uses[term] = named - {term}
    for _ in range(min(limits.NESTING, len(uses))):
        uses = {term: used for term, used in uses.items() if not uses.keys().isdisjoint(used)}
    return bool(uses)
