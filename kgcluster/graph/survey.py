"""Counts what a graph asserts, for `schema`. It derives nothing, so it works on any rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from kgcluster import cypher
from kgcluster.graph import bindings as found_as
from kgcluster.graph import model
from kgcluster.graph.bindings import NODE
from kgcluster.graph.knowledge import Knowledge
from kgcluster.logic.printer import body_text, rule_text
from kgcluster.logic.terms import Atom, Predicate, Var, X
from kgcluster.results.reasoning import Counted, Schema, StatedRule

_MOST_GOALS = 8


def survey(knowledge: Knowledge) -> Schema:
    definitions = knowledge.definitions
    visible = set(knowledge.predicates())
    facts, only_entities = _fact_counts(knowledge)

    def counted(counts: Iterable[tuple[Predicate, int]]) -> list[Counted]:
        found = [
            Counted(
                knowledge.short_name(p) + ("" if p.arity in (1, 2) else f"/{p.arity}"),
                count,
                sorted(map(knowledge.short_name, definitions.program.parents(p) & visible)),
            )
            for p, count in counts
        ]
        return sorted(found, key=lambda item: (-item.count, item.name))

    shown = {p: n for p, n in facts.items() if p in visible or knowledge.link_of(p)}
    relations = {
        p for p in shown if p in only_entities or not (p.arity == 2 or knowledge.link_of(p))
    }
    instances = {p: n for p, n in _class_counts(knowledge).items() if p in visible}
    below = definitions.below
    return Schema(
        classes=counted(instances.items()),
        relations=counted((p, n) for p, n in shown.items() if p in relations),
        attributes=counted((p, n) for p, n in shown.items() if p not in relations),
        hierarchies=counted(
            (p, max(facts[view.predicate] for view in below(p))) for p in definitions.hierarchies
        ),
        rules=[
            StatedRule(rule_text(knowledge.shortened_rule(r)), str(r.origin))
            for r in definitions.user_rules
        ],
        axioms=len({rule.origin for rule in definitions.catalog.axioms.rules}),
        sources=[source["name"] for source in knowledge.contents.sources],
        goals=[] if instances else _goals(knowledge, shown),
    )


def _class_counts(knowledge: Knowledge) -> Counter[Predicate]:
    classes: dict[object, list[Predicate]] = defaultdict(list)
    markers, typing = set(), set()
    for predicate, bindings in knowledge.definitions.catalog.asserted.items():
        for binding in bindings if predicate.arity == 1 else ():
            if isinstance(binding, found_as.Typed):
                typing.add(binding.token)
                classes[binding.target.node].append(predicate)
            elif isinstance(binding, found_as.Label | found_as.Marker):
                markers |= {binding.token} if isinstance(binding, found_as.Marker) else set()
                classes[binding.token].append(predicate)
    query = cypher.query("graph/label_sets", carrier=knowledge.contents.carrier())
    counts: Counter[Predicate] = Counter()
    for *marks, count in knowledge.connection.read(
        query, markers=list(markers), typing=list(typing)
    ):
        direct = {
            predicate for some in marks for mark in some for predicate in classes.get(mark, ())
        }
        counts.update(dict.fromkeys(direct.union(*map(knowledge.above, direct)), count))
    return counts


def _fact_counts(knowledge: Knowledge) -> tuple[Counter[Predicate], set[Predicate]]:
    """How many facts each predicate other than a class has, and which of them link entities."""
    read, catalog = knowledge.connection.read, knowledge.definitions.catalog
    query = cypher.query("graph/key_counts", carrier=knowledge.contents.carrier())
    values = dict(map(tuple, read(query, reserved=model.ENTITY_KEYS)))
    tuples = dict(map(tuple, read(cypher.query("graph/fact_counts"))))
    links: Counter[str] = Counter()
    counts: Counter[Predicate] = Counter()
    for link_type, keys, count in read(cypher.query("graph/link_counts")):
        links[link_type] += count
        for key in set(keys).difference(model.LINK_KEYS):
            if part := catalog.part(found_as.LinkProperty(link_type, key=key)):
                counts[part] += count
    by_kind = {found_as.Property: values, found_as.FactNode: tuples, found_as.Link: links}
    linking = set()
    for predicate, bindings in catalog.asserted.items():
        for binding in bindings:
            counts[predicate] += by_kind.get(type(binding), {}).get(binding.token, 0)
            if isinstance(binding, found_as.Link):
                linking.add(predicate)
    return +counts, linking


def _goals(knowledge: Knowledge, facts: dict[Predicate, int]) -> list[str]:
    """The things that predicates are about: their first arguments."""
    goals = []
    for predicate in sorted(facts, key=lambda p: (-facts[p], p)):
        if any(b.signature.startswith(NODE) for b in knowledge.definitions.bindings(predicate)):
            args = (X, *(Var(f"_#{at}") for at in range(1, predicate.arity)))
            goals.append(body_text((Atom(knowledge.short_name(predicate), args),)))
    return goals[:_MOST_GOALS]
