"""Results that are meant for another program: a web browser, a spreadsheet, an ontology editor."""

from dataclasses import asdict, dataclass
from html import escape
from typing import Any, Literal

RunFormat = Literal["csv", "datalog", "turtle", "json", "html"]
View = Literal["tree", "members", "path", "interactions", "exceptions"]


@dataclass(frozen=True, repr=False)
class Document:
    """A report or an export."""

    run: str
    format: RunFormat
    text: str
    path: str | None
    """Where it was written, if anywhere."""

    def to_json(self) -> dict[str, Any]:
        content = {"path": self.path} if self.path else {"text": self.text}
        return {"run": self.run, "format": self.format, **content}

    def _repr_html_(self) -> str:
        if self.format != "html":
            return f"<pre>{escape(self.text[:10_000])}</pre>"
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{escape(self.text)}" '
            'style="width:100%;height:760px;border:0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Document: {self.run} as {self.format}, {len(self.text)} characters>"


@dataclass(frozen=True)
class BrowserLink:
    """How to see a run in Neo4j Browser."""

    run: str
    url: str
    """Opens Browser with `query` in its editor. It holds no password."""
    query: str
    password_file: str | None
    """For a local store."""
    saved: tuple[str, ...] = ()
    """The style sheet and the queries, if they were written to files."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
