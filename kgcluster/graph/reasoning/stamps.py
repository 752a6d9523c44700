"""Hashes of all that a predicate's facts follow from, so that any change shows, whoever made it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from hashlib import blake2b

from kgcluster import cypher
from kgcluster.graph import bindings as found_as
from kgcluster.graph.bindings import Binding
from kgcluster.graph.compiler import Compiler
from kgcluster.graph.contents import Contents
from kgcluster.graph.definitions import Definitions
from kgcluster.logic.printer import rule_text
from kgcluster.logic.terms import Atom, Entity, Predicate, Rule, Var, atoms_in, terms_in


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=16).hexdigest()


class Stamps:
    def __init__(self, contents: Contents, definitions: Definitions, compiler: Compiler) -> None:
        self._contents, self._definitions, self._compiler = contents, definitions, compiler

    def of_inputs(self, predicates: Collection[Predicate]) -> dict[Predicate, str]:
        """For each predicate, a hash of the rules and the asserted facts that it depends on.

        A property that rules only test for presence is hashed by presence.
        """
        program, asserted = self._definitions.program, self._definitions.asserted
        needed = program.needed_for(predicates)
        valued = self._whose_values_are_read()
        digests = self.of_bindings(
            [binding for predicate in needed for binding in asserted(predicate)],
            {binding for predicate in needed & valued for binding in asserted(predicate)},
        )
        stamps: dict[Predicate, str] = {}
        groups = [c.predicates for c in program.components if c.predicates[0] in needed]
        for group in [*groups, *((p,) for p in needed.difference(*groups))]:
            rules = [r for p in group for r in program.derivations.get(p, ())]
            rules += [r for p in group for r in program.inclusions.get(p, {}).values()]
            stamp = digest(
                sorted(map(_rule_key, rules)),
                [(p, sorted(digests[binding] for binding in asserted(p))) for p in group],
                sorted(
                    {stamps[read] for p in group for read in program.reads(p) if read not in group}
                ),
            )
            stamps.update(dict.fromkeys(group, stamp))
        return {predicate: stamps[predicate] for predicate in predicates}

    def with_outputs(self, inputs: dict[Predicate, str]) -> dict[Predicate, str]:
        """The stamps of inputs, extended by the derived facts as they are stored now."""
        stored = {p: self._definitions.derived.bindings(p) for p in inputs}
        digests = self.of_bindings([binding for each in stored.values() for binding in each], set())
        return {p: digest(inputs[p], sorted(digests[b] for b in stored[p])) for p in inputs}

    def of_bindings(self, bindings: Iterable[Binding], valued: set[Binding]) -> dict[Binding, str]:
        """Labels, links and the presence of properties are hashed in the server, a kind at once."""
        kinds: dict[str, list[Binding]] = defaultdict(list)
        digests: dict[Binding, str] = {}
        for binding in set(bindings):
            match binding:
                case found_as.Label():
                    kinds["labels"].append(binding)
                case found_as.Link() | found_as.Marker() | found_as.Typed():
                    kinds["links"].append(binding)
                case found_as.Property(reserved=False) if binding not in valued:
                    kinds["keys"].append(binding)
                case _:
                    digests[binding] = self._of_rows(binding)
        for kind, group in kinds.items():
            tokens = sorted({binding.token for binding in group})
            narrow = kind == "labels" and len(tokens) <= cypher.MOST_ALTERNATIVES
            carrier = cypher.any_of(tokens) if narrow else self._contents.carrier()
            query = cypher.query(
                f"derived/digest_{kind}", tokens=cypher.any_of(tokens), carrier=carrier
            )
            found = {
                token: rest for token, *rest in self._contents.connection.read(query, keys=tokens)
            }
            for binding in group:
                target = binding.target.node if isinstance(binding, found_as.Typed) else None
                digests[binding] = digest(kind, found.get(binding.token), target)
        return digests

    def _of_rows(self, binding: Binding) -> str:
        variables = [Var(f"V{at}") for at in range(len(binding.signature))]
        atom = Atom("$hashed", tuple(variables))
        found = self._compiler.with_bindings({atom.predicate: [binding]}).rows((atom,), variables)
        return digest([sorted(map(repr, rows)) for _, rows in found])

    def _whose_values_are_read(self) -> set[Predicate]:
        definitions = self._definitions
        read = set(definitions.derivable)
        for rule in (r for p in definitions.derivable for r in definitions.program.derivations[p]):
            uses = Counter(
                term for term in terms_in(rule.head, *rule.body) if isinstance(term, Var)
            )
            for atom, _ in atoms_in(rule.body):
                # The value may be either argument, once an inverse has swapped them.
                for included, flipped in (
                    definitions.below(atom.predicate) if len(atom.args) == 2 else ()
                ):
                    value = atom.args[not flipped]
                    if not isinstance(value, Var) or uses[value] > 1:
                        read.add(included)
        return read | {
            view.predicate
            for p in definitions.derivable
            if p.arity == 2
            for view in definitions.below(p)
        }


def _rule_key(rule: Rule) -> str:
    nodes = [term.node for term in terms_in(rule.head, *rule.body) if isinstance(term, Entity)]
    return f"{rule_text(rule)} {nodes}"
