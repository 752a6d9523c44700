"""OBO ontologies: `Term` nodes, with `is_a` and each relationship as links."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from kgcluster.errors import InputError
from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.logic.statements import NODE, TERM, TEXT, Shape, Statements

_UPWARD = ("is_a", "part_of")
_PART_OF = {"BFO:0000050": "part_of", "OBO_REL:part_of": "part_of"}
_STANZA = re.compile(r"\[(\w+)\]\s*(!.*)?")
_BARE = re.compile(r"(?:\\.|[^\\!])*")
_QUALIFIERS = re.compile(r"\s\{[^{}=]*=[^{}]*\}\s*$")
_QUOTED = re.compile(r'"((?:\\.|[^\\"])*)"')
_ESCAPE = re.compile(r"\\(.)")
_USED_TAGS = frozenset(
    ("id", "name", "namespace", "is_a", "relationship", "alt_id", "synonym", "subset")
) | {"is_obsolete", "replaced_by", "intersection_of", "union_of", "disjoint_from", "equivalent_to"}


@dataclass(slots=True)
class _Stanza:
    kind: str
    line: int
    tags: dict[str, list[str]] = field(default_factory=dict)

    def words(self, tag: str) -> list[str]:
        """The first word of each line with this tag."""
        return [word for value in self.tags.get(tag, ()) for word in _bare(value).split()[:1]]


def read(file: File, format: str, options: Options) -> Statements:
    statements = Statements(file.name, format)
    terms = _terms(file, statements, options.skip_bad)
    current = {id: term for id, term in terms.items() if term.words("is_obsolete") != ["true"]}
    links = [link for id, term in current.items() for link in _links(id, term, statements)]
    redirects = {old: [id] for id, term in terms.items() for old in term.words("alt_id")}
    for id in sorted(terms.keys() - current.keys()):
        redirects[id] = terms[id].words("replaced_by")
        statements.skip("obsolete terms")
    declared = statements.declared
    declared.class_name = TERM
    declared.ids = list(current)
    declared.redirects = {old: new for old, new in redirects.items() if old not in current}
    statements.extend(Shape(TERM, (NODE,)), declared.ids)
    for id in declared.ids:
        _describe(id, current[id], statements)
    for relation, start, end in links:
        statements.add(Shape(relation, (NODE, NODE)), start, end)
    statements.hierarchies = [
        name for name in _UPWARD if Shape(name, (NODE, NODE)) in statements.relations
    ]
    return statements


def _terms(file: File, statements: Statements, skip_bad: bool) -> dict[str, _Stanza]:
    """The term stanzas by id. Stanzas that share an id add up."""
    terms: dict[str, _Stanza] = {}
    with file.lines() as lines:
        for stanza in _stanzas(lines, statements):
            ids = stanza.words("id")
            if stanza.kind == "instance":
                statements.skip("[Instance] stanzas", stanza.line)
            elif stanza.kind != "term":
                continue
            elif len(ids) != 1 and skip_bad:
                statements.skip("terms without exactly one id", stanza.line)
            elif len(ids) != 1:
                raise InputError(
                    f"{file.name}:{stanza.line}: this term has {len(ids)} ids. Give it one, or "
                    "pass --skip-bad to load the rest."
                )
            elif (first := terms.setdefault(ids[0], stanza)) is not stanza:
                for tag, values in stanza.tags.items():
                    first.tags.setdefault(tag, []).extend(values)
    return terms


def _stanzas(lines: Iterable[str], statements: Statements) -> Iterator[_Stanza]:
    stanza = _Stanza("header", 1)
    for number, line in enumerate(lines, 1):
        tag, colon, value = line.partition(":")
        tag = tag.strip()
        if tag in _USED_TAGS:
            stanza.tags.setdefault(tag, []).append(value.strip())
        elif tag.startswith("[") and (header := _STANZA.fullmatch(line.strip())):
            yield stanza
            stanza = _Stanza(header[1].lower(), number)
        elif tag == "import":
            statements.imports.append(_bare(value))
        elif tag and not colon and not tag.startswith("!"):
            statements.skip("lines that are not `tag: value`", number)
    yield stanza


def _bare(value: str) -> str:
    """A value without its `{qualifiers}`, `! comment` and escapes."""
    if "\\" in value:
        uncommented = _BARE.match(value)
        assert uncommented is not None
        return _unescaped(_QUALIFIERS.sub("", uncommented[0]).strip())
    value = value.partition("!")[0]
    return (_QUALIFIERS.sub("", value) if "{" in value else value).strip()


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], text)


def _links(id: str, term: _Stanza, statements: Statements) -> Iterator[tuple[str, str, str]]:
    stated = [f"is_a {value}" for value in term.tags.get("is_a", ())]
    for value in stated + term.tags.get("relationship", []):
        words = _bare(value).partition("{")[0].split()
        if "gci_relation" in value:
            statements.skip("links that hold only under a condition (gci_relation)", id)
        elif len(words) < 2:
            statements.skip("links without a target", id)
        else:
            yield _PART_OF.get(words[0], words[0]), id, words[1]
    for tag in ("intersection_of", "union_of", "disjoint_from", "equivalent_to"):
        if tag in term.tags:
            statements.skip(f"{tag} axioms", id)


def _describe(id: str, term: _Stanza, statements: Statements) -> None:
    declared = statements.declared
    if names := [name for name in map(_bare, term.tags.get("name", ())) if name]:
        declared.names[id] = 0, min(names)
    exact = (_QUOTED.match(value) for value in term.tags.get("synonym", ()) if " EXACT" in value)
    if aliases := term.words("alt_id") + [_unescaped(quoted[1]) for quoted in exact if quoted]:
        declared.aliases[id] = aliases
    for tag in ("namespace", "subset"):
        for word in term.words(tag):
            statements.add(Shape(tag, (NODE, TEXT)), id, word)
