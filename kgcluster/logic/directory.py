"""The entities that all sources declare, and the ways in which a loose name can denote one."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from kgcluster.logic.statements import BLANK_PREFIX, TERM, Declared
from kgcluster.logic.terms import is_iri, local_name
from kgcluster.logic.vocabulary import is_schema

_ID_COLUMN = re.compile(r"(.+)(?:[_ .-][iI][dD]|(?<=[a-z])I[dD])")
_OBO_IRI = "http://purl.obolibrary.org/obo/"


def folded(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def id_stem(column: str) -> str:
    """`product`, for a column called productID or product_id; else nothing."""
    match = _ID_COLUMN.fullmatch(column)
    return match[1] if match else ""


def names_class(word: str, class_name: str) -> bool:
    """Whether the word is the class's name, or its singular."""
    word = folded(word)
    plurals = (word, f"{word}s", f"{word}es", f"{word.removesuffix('y')}ies")
    return bool(word) and folded(class_name) in plurals


def row_id(class_name: str, key: str) -> str:
    """Two tables may both have a row 1, so a key is scoped by its class. An IRI needs no scope."""
    return key if is_iri(key) else f"{class_name}/{key}"


class Directory:
    """The same whatever the order of the sources."""

    def __init__(self, sources: Iterable[Declared]) -> None:
        self.sources = list(sources)

    @cached_property
    def ids(self) -> set[str]:
        return {id for source in self.sources for id in source.ids}

    @cached_property
    def has_terms(self) -> bool:
        return any(source.class_name == TERM and not source.keys for source in self.sources)

    def successors(self, id: str) -> list[str] | None:
        """What stands for a retired id: none, one or several current ids. None if not retired."""
        if id not in self._redirects:
            return None
        pending, seen = [id], {id}
        while pending:
            fresh = set(self._redirects.get(pending.pop(), ())) - seen
            seen |= fresh
            pending += fresh
        return sorted(seen & self.ids)

    def called(self, name: str, preferred_class: str = "") -> list[str]:
        """The ids that have this name as their local name or key."""
        found = self._short_names.get(name, set())
        preferred = row_id(preferred_class, name)
        return [preferred] if preferred in found else sorted(found)

    def by_alias(self, names: Collection[str]) -> dict[str, str]:
        """The gene for each name that is its key, symbol or synonym, in that order, in any case."""
        exact, any_case = self._aliases
        found = (
            (name, exact.get(name) or any_case.get(name.casefold())) for name in names if exact
        )
        return {name: best[1] for name, best in found if best and best[1]}

    def by_name(self, class_name: str) -> dict[str, str]:
        """The id of each readable name that only one entity of the class has."""
        found: dict[str, str] = {}
        for source in self.sources:
            if names_class(class_name, source.class_name):
                for id, (_, name) in source.names.items():
                    found[name] = id if found.get(name, id) == id else ""
        return {name: id for name, id in found.items() if id}

    @cached_property
    def _redirects(self) -> dict[str, set[str]]:
        merged: dict[str, set[str]] = {}
        for source in self.sources:
            for old, new in source.redirects.items():
                if old not in self.ids:
                    merged.setdefault(old, set()).update(new)
        return merged

    @cached_property
    def _short_names(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for source in self.sources:
            for id in source.ids:
                if is_iri(id) and not is_schema(id):
                    found.setdefault(local_name(id), set()).add(id)
                    if id.startswith(_OBO_IRI):
                        found.setdefault(local_name(id).replace("_", ":", 1), set()).add(id)
            for id, key in source.keys.items():
                if not id.startswith(BLANK_PREFIX):
                    found.setdefault(key, set()).add(id)
        return found

    @cached_property
    def keys_by_class(self) -> dict[tuple[str, str], dict[str, str]]:
        """For each class and id column, the id of each key. Terms and IRIs are their own keys."""
        found: dict[tuple[str, str], dict[str, str]] = {}
        for source in self.sources:
            keys = found.setdefault((source.class_name, source.id_column), {})
            for id in (*source.redirects, *source.ids):
                if not id.startswith(BLANK_PREFIX):
                    keys[source.keys.get(id, id)] = id
        return dict(sorted(found.items()))

    @cached_property
    def _aliases(self) -> tuple[dict[str, tuple[int, str]], dict[str, tuple[int, str]]]:
        """Each name's best rank and its gene; no gene, if two share that rank."""
        exact: dict[str, tuple[int, str]] = {}
        any_case: dict[str, tuple[int, str]] = {}
        for source in self.sources:
            for id in source.ids if source.joins_on_aliases else ():
                names = (id, source.keys[id], source.names[id][1], *source.aliases[id])
                for rank, name in enumerate(names):
                    for index, spelling in ((exact, name), (any_case, name.casefold())):
                        best, holder = index.get(spelling, (rank, id))
                        if rank <= best:
                            index[spelling] = rank, id if rank < best or holder == id else ""
        return exact, any_case
