"""What names denote, given all that the sources declare and the nodes of the user's graph."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from kgcluster.errors import UnknownNameError
from kgcluster.logic.directory import Directory, folded, names_class
from kgcluster.logic.statements import GENE, TERM, Declared

FindForeign = Callable[[list[str]], Mapping[str, Sequence[int]]]
Targets = dict[Any, Sequence[str]]
"""The ids that stand for each name. No id drops the fact; several repeat it."""

ENOUGH = 0.5
"""The share of a column that must match before the column counts as naming those entities."""

_NEARLY_ALL = 0.9
_NUMERIC = re.compile(r"[-0-9.]+")


class Lookup:
    """Unless `strict`, an ambiguous name denotes nothing, so that no lookup can fail."""

    def __init__(self, directory: Directory, find_foreign: FindForeign, strict: bool) -> None:
        self.directory, self._find_foreign, self._strict = directory, find_foreign, strict
        self.foreign: dict[str, int] = {}  # the node for each id that stands for one of the user's
        self.joined_rows: Targets = {}
        for source in directory.sources:
            if source.id_column:
                self.joined_rows |= self._rows_elsewhere(source)

    def _final(self, id: str) -> Sequence[str]:
        successors = self.directory.successors(id)
        return self.joined_rows.get(id, (id,)) if successors is None else successors

    def find(self, names: Collection[str], source: str, preferred_class: str = "") -> Targets:
        """Each name that is an id, the one local name or key, or a node of the user's graph."""
        directory = self.directory
        found: Targets = {}
        for name in names:
            if name in directory.ids or directory.successors(name) is not None:
                found[name] = self._final(name)
            elif called := directory.called(name, preferred_class):
                ids = sorted({final for id in called for final in self._final(id)})
                if len(ids) == 1:
                    found[name] = ids
                elif self._strict:
                    raise UnknownNameError(
                        f"{source}: {name} could be {' or '.join(ids[:8])}. Write the one that "
                        "you mean in full; in a table, name its class with --ref COLUMN=CLASS."
                    )
        rest = [name for name in names if name not in found]
        for name, nodes in self._find_foreign(rest).items() if rest else ():
            if len(nodes) == 1:
                self.foreign[f"\0{nodes[0]}"] = nodes[0]
                found[name] = (f"\0{nodes[0]}",)
            elif nodes and self._strict:
                raise UnknownNameError(
                    f"{source}: {len(nodes)} nodes of the graph are called {name}. Refer to the "
                    "one that you mean by a key that it alone has."
                )
        return found

    def genes(self, names: Collection[str]) -> Targets:
        return {name: (id,) for name, id in self.directory.by_alias(names).items()}

    def members(self, names: Collection[str], class_name: str, source: str) -> Targets:
        """The names as entities of a class that the user gave."""
        known = self.directory.by_name(class_name)
        classes = [
            keys
            for (name, _), keys in self.directory.keys_by_class.items()
            if names_class(class_name, name) and keys
        ]
        for keys in classes:
            known |= keys
        found = self.genes(names) if names_class(class_name, GENE) else {}
        found |= {name: self._final(known[name]) for name in names if name in known}
        if not classes:  # a class of an ontology, or a label of the user's graph
            tables = Directory(other for other in self.directory.sources if other.id_column)
            found = self.find([name for name in names if not tables.called(name)], source)
        return found

    def likely_members(self, column: str, names: set[str]) -> tuple[str, Targets]:
        """The class whose ids the column holds, by its name and half its cells, or nearly all."""
        are_words = all(len(name) > 1 and not _NUMERIC.fullmatch(name) for name in names)
        are_ids = all(":" in name for name in names)
        candidates = []
        for (class_name, id_column), keys in self.directory.keys_by_class.items():
            share = len(names & keys.keys()) / len(names)
            is_named = names_class(folded(column).removesuffix("id"), class_name) or (
                folded(column) == folded(id_column) and folded(column) not in ("id", "name", "key")
            )
            if ((is_named or are_ids) and share >= ENOUGH) or (
                are_words and len(names) > 1 and share >= _NEARLY_ALL
            ):
                candidates.append(((is_named, share), class_name, keys))
        candidates.sort(key=lambda candidate: candidate[0], reverse=True)
        if not candidates:
            genes = self.genes(names) if are_words and len(names) > 2 else {}
            return GENE, genes if len(genes) >= _NEARLY_ALL * len(names) else {}
        score, class_name, keys = candidates[0]
        if any(other == score and name != class_name for other, name, _ in candidates):
            return "", {}
        return class_name, {name: self._final(keys[name]) for name in names & keys.keys()}

    def _rows_elsewhere(self, source: Declared) -> Targets:
        """A table may be about entities that exist elsewhere: genes, terms, another's rows."""
        rows = {key: id for id, key in source.keys.items()}
        if source.same_as_class:
            others = Directory(other for other in self.directory.sources if not other.same_as_class)
            outside = Lookup(others, self._find_foreign, self._strict)
            found = outside.members(rows, source.same_as_class, source.class_name)
            self.foreign |= outside.foreign
        else:
            found = self.genes([key for key in rows if not _NUMERIC.fullmatch(key)])
            stem = folded(source.id_column).removesuffix("id")
            for (class_name, id_column), keys in self.directory.keys_by_class.items():
                is_extension = names_class(stem, class_name) and not names_class(
                    stem, source.class_name
                )
                if is_extension or (class_name == TERM and not id_column):
                    found |= {key: self._final(keys[key]) for key in rows.keys() & keys.keys()}
            found = found if len(found) >= ENOUGH * len(rows) else {}
        return {rows[key]: ids for key, ids in found.items() if ids and list(ids) != [rows[key]]}
