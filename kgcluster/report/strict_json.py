"""Results as JSON that any parser reads, and that is plain ASCII, so harmless in a terminal."""

import datetime
import json
import math
from collections.abc import Mapping
from typing import Any


def json_text(result: object, indent: int | None = None) -> str:
    return json.dumps(_plain(result), indent=indent)


def _plain(value: Any) -> Any:
    """Only what strict JSON holds: NaN and infinity become null, dates ISO text."""
    match value:
        case str() | int() | None:
            return value
        case float():
            return value if math.isfinite(value) else None
        case _ if hasattr(value, "to_json"):
            return _plain(value.to_json())
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case _ if type(value) in (list, tuple):
            return [_plain(item) for item in value]
        case _ if hasattr(value, "tolist"):  # numpy's arrays and scalars
            return _plain(value.tolist())
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value)
