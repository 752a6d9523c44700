"""RDF triples as statements, whichever parser they come from."""

from kgcluster.loaders.literals import IllTypedError, literal
from kgcluster.logic.statements import BLANK_PREFIX, NODE, Columns, Shape, Statements
from kgcluster.logic.terms import local_name
from kgcluster.logic.vocabulary import OWL, SKOS, TYPE

_NAME_RANKS = {"prefLabel": 0, "label": 1, "name": 2, "title": 3}
_ALIASES = (SKOS + "altLabel", SKOS + "hiddenLabel")


class Triples:
    """Collects triples whose resources are given as IRIs, or as the ids that `blank` makes."""

    def __init__(self, statements: Statements, scope: str) -> None:
        self.statements = statements
        self._scope = scope[:10]
        self._blanks: dict[str, str] = {}
        self._ids: dict[str, str] = {}  # one string object for all mentions of an id
        self._ill_typed: list[str] = []
        self._classes: dict[str, list[str]] = {}
        self._links: dict[str, Columns] = {}
        self._values: dict[tuple[str, str], Columns] = {}

    def blank(self, label: str) -> str:
        """An id that is the same whenever this content is read, and differs in other files."""
        if label not in self._blanks:
            self._blanks[label] = f"{BLANK_PREFIX}{self._scope}-{len(self._blanks) + 1}"
        return self._blanks[label]

    def link(self, subject: str, predicate: str, target: str) -> None:
        shared = self._ids.setdefault
        if predicate == TYPE.name and not target.startswith(BLANK_PREFIX):
            if target not in self._classes:
                self._classes[target] = self.statements.columns(Shape(target, (NODE,)))[0]
            self._classes[target].append(shared(subject, subject))
            return
        if predicate not in self._links:
            self._links[predicate] = self.statements.columns(Shape(predicate, (NODE, NODE)))
        subjects, targets = self._links[predicate]
        subjects.append(shared(subject, subject))
        targets.append(shared(target, target))

    def value(
        self, subject: str, predicate: str, text: str, datatype: str | None, language: str | None
    ) -> None:
        try:
            kind, value = literal(text, datatype, language)
        except IllTypedError:
            kind, value = datatype or "", text
            self._ill_typed.append(f'"{text[:40]}"^^{local_name(kind)}')
        key = predicate, kind
        if key not in self._values:
            self._values[key] = self.statements.columns(Shape(predicate, (NODE, kind)))
        subjects, values = self._values[key]
        subjects.append(self._ids.setdefault(subject, subject))
        values.append(value)

    def finish(self) -> Statements:
        declared = self.statements.declared
        declared.ids = list(self._ids)
        for (predicate, kind), (subjects, values) in self._values.items():
            if predicate in _ALIASES:
                for subject, value in zip(subjects, values, strict=True):
                    declared.aliases.setdefault(subject, []).append(str(value))
            elif (rank := _name_rank(predicate, kind)) is not None:
                for subject, value in zip(subjects, values, strict=True):
                    name = rank, str(value)
                    if name[1].strip() and name <= declared.names.get(subject, name):
                        declared.names[subject] = name
        if self._ill_typed:
            self.statements.notes.append(
                f"literals that do not fit their datatype are kept as text: "
                f"{len(self._ill_typed):,} (such as {self._ill_typed[0]})"
            )
        self.statements.imports = sorted(set(self._links.get(OWL + "imports", [[], []])[1]))
        versions = self._links.get(OWL + "versionIRI", [[], []])[1]
        declared.ontologies = self._classes.get(OWL + "Ontology", []) + versions
        return self.statements


def _name_rank(predicate: str, kind: str) -> int | None:
    """English before untagged text before other languages; then prefLabel, label, name, title."""
    rank = _NAME_RANKS.get(local_name(predicate))
    if rank is None:
        return None
    language = 0 if kind.partition("-")[0] == "@en" else 2 if kind.startswith("@") else 1
    return language * len(_NAME_RANKS) + rank
