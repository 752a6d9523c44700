"""Lists of features that stay cheap when there are hundreds of thousands."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.logic.concept_json import (
    concept_from_json,
    concept_to_json,
    value_from_json,
    value_to_json,
)
from kgcluster.logic.concept_rules import as_body
from kgcluster.logic.concepts import Concept, Equals, Goal, Is, Under, predicates_of, with_leaves
from kgcluster.logic.english import english
from kgcluster.logic.terms import Body, Entity, Predicate

Indices = NDArray[np.int64]
Kind = Literal["plain", "exclusive", "threshold", "count", "term"]


class Feature(NamedTuple):
    concept: Concept
    family: str
    kind: Kind = "plain"
    """Among the "exclusive", "threshold" or "count" features of one attribute, the last one that
    an entity has names its value or interval. With none, the value is unknown, or the count low."""
    attribute: str = ""
    """Shared by the features that describe the same thing, such as the values of one column."""
    weight: float = 1.0

    @classmethod
    def from_goal(cls, name: str, goal: Body) -> Feature:
        return cls(Goal(goal, name), "committee", attribute=name)

    @property
    def name(self) -> str:
        return english(self.concept)

    @property
    def body(self) -> Body:
        """A goal in X. Put a class before it if it may consist of negations alone."""
        return as_body(self.concept)

    @property
    def predicates(self) -> set[Predicate]:
        return predicates_of(self.concept)


@dataclass(frozen=True)
class Features:
    """Features that differ only in one constant share a template, and are made on demand."""

    templates: Sequence[Feature]
    template: Indices
    """Per feature, its template."""
    constant: NDArray[np.object_]
    """Per feature, the value or the entity's id that goes into its template; else None."""
    caption: NDArray[np.object_]
    """Per feature, that entity's name."""
    node: Indices
    """Per feature, that entity's node; else -1."""
    height: Indices
    """Per feature, how many terms lie above that entity."""

    @classmethod
    def of(cls, features: Iterable[Feature]) -> Features:
        listed = list(features)
        size = len(listed)
        blank = np.full(size, None)
        return cls(listed, np.arange(size), blank, blank, np.full(size, -1), np.zeros(size, int))

    @classmethod
    def alike(
        cls,
        template: Feature,
        constants: Sequence[Any] | NDArray[Any],
        captions: Sequence[str] | NDArray[Any] | None = None,
        nodes: Indices | None = None,
        heights: Indices | None = None,
    ) -> Features:
        """The template with each of the constants in place of its own."""
        size = len(constants)
        return cls(
            [template],
            np.zeros(size, int),
            np.array(constants, dtype=object),
            np.full(size, None) if captions is None else np.array(captions, dtype=object),
            np.full(size, -1) if nodes is None else nodes,
            np.zeros(size, int) if heights is None else heights,
        )

    @classmethod
    def joined(cls, lists: Sequence[Features]) -> Features:
        lists = lists or [cls.of([])]
        starts = np.cumsum([0] + [len(part.templates) for part in lists])
        return cls(
            [template for part in lists for template in part.templates],
            np.concatenate([part.template + at for part, at in zip(lists, starts, strict=False)]),
            np.concatenate([part.constant for part in lists]),
            np.concatenate([part.caption for part in lists]),
            np.concatenate([part.node for part in lists]),
            np.concatenate([part.height for part in lists]),
        )

    def __len__(self) -> int:
        return len(self.template)

    def __iter__(self) -> Iterator[Feature]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Feature:
        template, constant = self.templates[int(self.template[index])], self.constant[index]
        if constant is None:
            return template

        def filled(leaf: Concept) -> Concept:
            if isinstance(leaf, Is | Under):
                node = int(self.node[index])
                return type(leaf)(Entity(constant, None if node < 0 else node), self.caption[index])
            return Equals(constant) if isinstance(leaf, Equals) else leaf

        return template._replace(concept=with_leaves(template.concept, filled))

    def take(self, indices: Indices) -> Features:
        used, template = np.unique(self.template[indices], return_inverse=True)
        columns: list[Any] = [self.constant, self.caption, self.node, self.height]
        return Features([self.templates[i] for i in used], template, *(c[indices] for c in columns))

    def with_templates(self, change: Callable[[Feature], Feature]) -> Features:
        return replace(self, templates=[change(template) for template in self.templates])

    def spread(self, per_template: Iterable[Any], dtype: type = float) -> NDArray[Any]:
        """One value for each template, as one for each feature."""
        return np.array(list(per_template), dtype=dtype)[self.template]

    @property
    def have_constants(self) -> NDArray[np.bool_]:
        """Per feature, whether it names a value or an entity."""
        return np.array([constant is not None for constant in self.constant.tolist()], np.bool_)

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self]

    @property
    def weights(self) -> NDArray[np.float64]:
        return self.spread(template.weight for template in self.templates)

    @property
    def predicates(self) -> set[Predicate]:
        return {predicate for template in self.templates for predicate in template.predicates}

    def attributes(self, *kinds: Kind) -> Indices:
        """Per feature, a number for its attribute; given kinds, -1 for features of other kinds."""
        numbers: dict[tuple[str, str], int] = {}
        return self.spread(
            (
                numbers.setdefault((template.attribute, template.kind), len(numbers))
                if not kinds or template.kind in kinds
                else -1
                for template in self.templates
            ),
            int,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "templates": [[concept_to_json(concept), *rest] for concept, *rest in self.templates],
            "template": self.template.tolist(),
            "constant": [c if type(c) is str else value_to_json(c) for c in self.constant],
            "caption": self.caption.tolist(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Features:
        size = len(stored["template"])
        return cls(
            [Feature(concept_from_json(concept), *rest) for concept, *rest in stored["templates"]],
            np.array(stored["template"], dtype=int),
            np.array(list(map(value_from_json, stored["constant"])), dtype=object),
            np.array(stored["caption"], dtype=object),
            np.full(size, -1),
            np.zeros(size, int),
        )
