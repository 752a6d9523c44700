"""Turtle, TriG, N-Triples, N-Quads, RDF/XML and JSON-LD, through Oxigraph's parsers."""

import re
from collections.abc import Iterator
from typing import IO

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from kgcluster.errors import InputError, LimitError
from kgcluster.loaders import jsonld, limits, rdfxml
from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.loaders.triples import Triples
from kgcluster.logic.statements import Statements

_SYNTAXES = {
    "turtle": RdfFormat.TRIG,  # a superset, so that content need not tell the two apart
    "trig": RdfFormat.TRIG,
    "ntriples": RdfFormat.N_TRIPLES,
    "nquads": RdfFormat.N_QUADS,
    "rdfxml": RdfFormat.RDF_XML,
    "jsonld": RdfFormat.JSON_LD,
}
_STAR_TOKENS = re.compile(r"""<<|>>|<[^<>\s]*+>|#.*|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'""")
_POSITION = re.compile(r"^Parser error (at|between) line \d+[^:]*: ")


def read(file: File, format: str, options: Options) -> Statements:
    triples = Triples(Statements(file.name, format), scope=file.digest)
    if format == "rdfxml":
        _collect(triples, file, rdfxml.plain_xml(file), options)
    elif format == "jsonld":
        _collect(triples, file, jsonld.self_contained(file, options.context), options)
    else:
        _require_shallow(file)
        with file.lines() as stream:
            _collect(triples, file, stream, options)
    return triples.finish()


def _require_shallow(file: File) -> None:
    """The parser frees nested RDF-star terms by recursion, which would end the process."""
    depth = 0
    for token in _STAR_TOKENS.finditer(
        file.text() if file.double_brackets > limits.NESTING else ""
    ):
        depth += (token[0] == "<<") - (token[0] == ">>")
        if depth > limits.NESTING:
            raise limits.too_deep(file.name)


def _collect(triples: Triples, file: File, content: IO[str] | bytes, options: Options) -> None:
    statements = triples.statements
    syntax = _SYNTAXES[statements.format]
    # A strict JSON-LD parser drops a triple with an odd IRI without a word; a lenient one keeps it.
    lenient = syntax == RdfFormat.JSON_LD
    quads = parse(content, syntax, base_iri=file.path.resolve().as_uri(), lenient=lenient)
    while True:
        try:
            return _add_all(triples, quads)
        except MemoryError:
            raise LimitError(f"{file.name}: one literal or IRI is longer than 16 MB.") from None
        except SyntaxError as error:
            cause = _POSITION.sub("", error.msg)[:300]
            line = error.lineno or _line_of(file, cause)
            if not options.skip_bad:
                raise InputError(
                    f"{file.name}{f':{line}' if line else ''}: not valid {statements.format}: "
                    f"{cause}. Correct it, or pass --skip-bad to load the rest."
                ) from None
            statements.skip("statements that are not valid", line)


def _add_all(triples: Triples, quads: Iterator[Quad]) -> None:
    link, value, blank = triples.link, triples.value, triples.blank
    for quad in quads:
        start, end = quad.subject, quad.object
        if type(start) is NamedNode:
            subject = start.value
        else:
            assert isinstance(start, BlankNode)
            subject = blank(start.value)
        if type(end) is NamedNode:
            link(subject, quad.predicate.value, end.value)
        elif type(end) is Literal:
            value(subject, quad.predicate.value, end.value, end.datatype.value, end.language)
        elif type(end) is BlankNode:
            link(subject, quad.predicate.value, blank(end.value))
        else:
            triples.statements.skip("statements about other statements (RDF-star)")


def _line_of(file: File, cause: str) -> int | None:
    """The XML parser gives no line, but it quotes the text at fault."""
    quoted = re.search(r"'([^']{2,})'", cause)
    if quoted is None:
        return None
    with file.bytes() as stream:
        return next((n for n, line in enumerate(stream, 1) if quoted[1].encode() in line), None)
