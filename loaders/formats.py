"""Which format a file holds: by its content where that is telling, else by its suffix."""

import re

from kgcluster.loaders.files import File

_BY_SUFFIX = {
    **dict.fromkeys((".dl", ".datalog", ".pl", ".pro", ".prolog", ".lp"), "datalog"),
    **dict.fromkeys((".b", ".f", ".n", ".kb", ".bk"), "datalog"),
    **dict.fromkeys((".csv", ".tsv"), "delimited"),
    **dict.fromkeys((".edges", ".edgelist"), "edges"),
    **dict.fromkeys((".ttl", ".turtle", ".n3"), "turtle"),
    ".trig": "trig",
    ".nt": "ntriples",
    ".nq": "nquads",
    ".jsonld": "jsonld",
    ".obo": "obo",
    ".gaf": "gaf",
}
_RDF_SUFFIXES = (".owl", ".rdf", ".rdfs", ".xml")
_TABLE_SUFFIXES = ("", ".txt", ".tab", ".data", ".test", ".dat", ".psv", ".list")
_CONVERT = "Convert it to Turtle, RDF/XML, CSV or Datalog"
UNREADABLE = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "a workbook. Save each sheet as CSV"),
    **dict.fromkeys((".zip", ".bz2", ".xz", ".7z", ".tar", ".tgz"), "an archive. Unpack it"),
    **dict.fromkeys((".mat", ".parquet", ".db", ".sqlite", ".pdf"), f"not text. {_CONVERT}"),
    **dict.fromkeys(
        (".ofn", ".omn"), "an OWL syntax that is not RDF. Save it as Turtle in Protégé"
    ),
    **dict.fromkeys((".cypher", ".cql"), "Cypher. Run it with `kgcluster cypher --write`"),
}

_COMMENTS = re.compile(r"(?:\s+|[#%][^\n]*|/\*.*?\*/)*+", re.DOTALL)
_BY_CONTENT = [
    (format, re.compile(pattern))
    for format, pattern in (
        ("rdfxml", r"<\?xml|<!DOCTYPE|<!--|<[\w.:-]+\s+[\w:]+\s*="),
        ("jsonld", r'(?s)(?=\[?\s*\{\s*").*"@(?:context|id|graph)"'),
        (
            "turtle",
            r"@prefix\s|@base\s|(?i:prefix\s+\S*:\s*<|base\s+<)|(?:<\S*>|_:\S+)\s+(?:<|a\s)",
        ),
        ("obo", r"format-version:|\[Term\]"),
        ("gaf", r"(?s)(?=!).*gaf-version|(?:![^\n]*\n)*+(?:[^\t\n]*\t){4}GO:\d+(?:\t[^\t\n]*){10}"),
        ("datalog", r":-|(?:\w+|'[^'\n]*')\([^\n]*(?:\)\s*\.(?:\s|$)|:-)"),
    )
]
_NOT_RDF_OWL = re.compile(r"Prefix[(:]|Ontology[(:]")
_CODE = re.compile(r"(?=\D*\d)[\w:.-]+")


def format_of(file: File) -> str | None:
    """None if nothing tells."""
    stated = _BY_SUFFIX.get(file.suffix)
    if stated not in (None, "turtle", "ntriples"):
        return stated
    if file.suffix in _RDF_SUFFIXES and _starts_like_xml(file):
        return "rdfxml"  # XML names its own encoding, so it is not decoded here
    comments = _COMMENTS.match(file.head)
    start = file.head[comments.end() if comments else 0 :]
    found = next((format for format, pattern in _BY_CONTENT if pattern.match(start)), None)
    if found == "turtle" and stated == "ntriples" and start.startswith(("<", "_")):
        return stated
    if found or stated:
        return found or stated
    if file.suffix in _RDF_SUFFIXES:
        return None if _NOT_RDF_OWL.match(start) else "turtle"
    if file.suffix in _TABLE_SUFFIXES and not start.startswith(">"):
        return "groups" if _lists_groups(file.head) else "delimited" if _is_tabular(file) else None
    return None


def _starts_like_xml(file: File) -> bool:
    with file.bytes() as stream:
        return b"<?xml" in stream.read(16).replace(b"\0", b"")


def _lists_groups(head: str) -> bool:
    """Lines of codes, with a different number on each."""
    lines = [line.split() for line in head.split("\n") if line.strip()]
    lengths = {len(line) for line in lines}
    return len(lengths) > 2 and all(_CODE.fullmatch(word) for line in lines for word in line)


def _is_tabular(file: File) -> bool:
    """Prose and indented outlines are not tables, though they may be saved as .txt."""
    lines = [line for line in file.head.split("\n") if line.strip() and not line.startswith("#")]
    if any(sum(mark in line for line in lines) * 2 > len(lines) for mark in "\t;,|"):
        return True
    return all(len(line.split()) <= 4 for line in lines)


def has_data_suffix(file: File) -> bool:
    return file.suffix in (*_BY_SUFFIX, *_RDF_SUFFIXES, *_TABLE_SUFFIXES[1:])
