"""Checks on an XML file before the RDF parser, which trusts its input, sees it."""

import re
from xml.etree.ElementTree import canonicalize
from xml.parsers import expat

from kgcluster.errors import InputError, LimitError
from kgcluster.loaders import limits
from kgcluster.loaders.files import File
from kgcluster.logic.vocabulary import OWL, RDF

_ENTITY_REFERENCE = re.compile(r"&([^;&\s]+);")


def plain_xml(file: File) -> bytes:
    """The document as well-formed UTF-8 without a DTD. No external entity is ever opened."""
    with file.bytes() as stream:
        content = stream.read()
    checker = _Checker(file.name)
    try:
        checker.parser.Parse(content, True)
        return content if checker.is_plain and content[:1] == b"<" else _rewritten(content)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"{file.name}:{error.lineno}: not well-formed XML: {cause}.") from None
    except (SyntaxError, ValueError, LookupError) as error:
        raise InputError(f"{file.name}: cannot read this XML: {error}.") from None


def _rewritten(content: bytes) -> bytes:
    return canonicalize(content).encode()


class _Checker:
    def __init__(self, name: str) -> None:
        self.name = name
        self.is_plain = True
        self._entity_sizes: dict[str, int] = {}
        self.parser = expat.ParserCreate(namespace_separator="")
        self.parser.XmlDeclHandler = self._declaration
        self.parser.StartDoctypeDeclHandler = self._doctype
        self.parser.EntityDeclHandler = self._entity
        self.parser.StartElementHandler = self._root
        self.parser.EndElementHandler = self._leave
        self._depth = 0

    def _declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        self.is_plain = encoding is None or encoding.lower() == "utf-8"

    def _doctype(self, *details: object) -> None:
        self.is_plain = False

    def _entity(self, name: str, is_parameter: bool, value: str | None, *details: object) -> None:
        place = f"{self.name}:{self.parser.CurrentLineNumber}"
        if value is None:
            raise InputError(
                f"{place}: the XML entity {name} names another file or address, which kgcluster "
                "does not open. Write its text in place."
            )
        inner = sum(self._entity_sizes.get(used, 0) for used in _ENTITY_REFERENCE.findall(value))
        self._entity_sizes[name] = len(value) + inner
        if self._entity_sizes[name] > limits.XML_ENTITY_CHARACTERS:
            raise LimitError(
                f"{place}: the XML entity {name} expands to more than the limit of "
                f"{limits.XML_ENTITY_CHARACTERS:,} characters."
            )

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth >= limits.NESTING:
            raise limits.too_deep(f"{self.name}:{self.parser.CurrentLineNumber}")

    def _leave(self, tag: str) -> None:
        self._depth -= 1

    def _root(self, tag: str, attributes: dict[str, str]) -> None:
        self.parser.StartElementHandler = self._enter
        if tag == RDF + "RDF" or any(attribute.startswith(RDF) for attribute in attributes):
            return
        if tag == OWL + "Ontology":
            raise InputError(
                f"{self.name}: this is OWL/XML, which is not RDF/XML. Save it as RDF/XML or Turtle "
                "in Protégé, or run: robot convert --input FILE --output FILE.ttl"
            )
        raise InputError(f"{self.name}: this XML is not RDF/XML: its root is {tag}, not rdf:RDF.")
