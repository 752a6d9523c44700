"""Says why a constant matches nothing, when the cause is its kind, as in red for "red"."""

from collections.abc import Iterator

from kgcluster.graph.bindings import NODE, VALUE
from kgcluster.graph.compiler import Compiler
from kgcluster.graph.definitions import Definitions
from kgcluster.logic.printer import term_text
from kgcluster.logic.prolog import NUMBER_PATTERN, number
from kgcluster.logic.terms import Atom, Body, Constant, Entity, Var, atoms_in, local_name


def constant_hints(body: Body, definitions: Definitions, compiler: Compiler) -> Iterator[str]:
    for atom, _ in atoms_in(body):
        for at, constant in enumerate(atom.args):
            if isinstance(constant, Var):
                continue
            kinds = {binding.signature[at] for binding in definitions.bindings(atom.predicate)}
            if isinstance(constant, Entity) and constant.node is not None and VALUE not in kinds:
                continue

            def matches(candidate: Constant, atom: Atom = atom, at: int = at) -> bool:
                args = [candidate if i == at else Var(f"V{i}") for i in range(len(atom.args))]
                return bool(compiler.count((Atom(atom.name, tuple(args)),), []))

            others = list(_other_kinds(constant, definitions, NODE in kinds, VALUE in kinds))
            if others and not matches(constant) and (meant := [*filter(matches, others)]):
                written = (
                    Entity(local_name(constant.id)) if isinstance(constant, Entity) else constant
                )
                instead = Entity(_spelling(constant)) if isinstance(meant[0], Entity) else meant[0]
                yield (
                    f"{term_text(written)} matches nothing in {atom.predicate}. "
                    f"Did you mean {_kind(instead)}, written {term_text(instead)}?"
                )
            elif isinstance(constant, Entity) and constant.node is None:
                yield f"No entity is called {term_text(constant)}."


def _spelling(constant: Constant) -> str:
    if isinstance(constant, Entity):
        return local_name(constant.id)
    return constant if isinstance(constant, str) else term_text(constant)


def _other_kinds(
    constant: Constant, definitions: Definitions, nodes: bool, values: bool
) -> Iterator[Constant]:
    spelling = _spelling(constant)
    if values and not isinstance(constant, str):
        yield spelling
    if values and isinstance(constant, str | Entity) and NUMBER_PATTERN.fullmatch(spelling):
        yield number(spelling)
    if nodes and not isinstance(constant, Entity):
        yield from definitions.names.entities_called(spelling)


def _kind(constant: Constant) -> str:
    if isinstance(constant, Entity):
        return "the entity"
    return "the text" if isinstance(constant, str) else "the number"
