"""Which variables a body gives values to. A rule is safe when that covers all that it uses."""

from collections.abc import Collection

from kgcluster.logic.terms import (
    Aggregate,
    Atom,
    Body,
    Compare,
    Expression,
    Not,
    Or,
    Var,
    terms_in,
    variables_in,
)


def outer_variables(body: Body) -> list[Var]:
    """The variables that the body itself owns: those not local to a negation or aggregate."""
    owned: list[Var] = []
    for literal in body:
        match literal:
            case Atom() | Compare():
                owned += variables_in(literal)
            case Aggregate(result):
                owned.append(result)
            case Or(branches):
                first, *others = map(outer_variables, branches)
                owned += [v for v in first if all(v in other for other in others)]
    return list(dict.fromkeys(owned))


def assignment(equation: Compare, bound: Collection[Var]) -> tuple[Var, Expression] | None:
    """The variable that an equation gives a value to, and that value."""
    if equation.operator == "=":
        for target, value in (equation.left, equation.right), (equation.right, equation.left):
            unknown = isinstance(target, Var) and target not in bound
            if unknown and isinstance(target, Var) and all(v in bound for v in variables_in(value)):
                return target, value
    return None


def why_unsafe(body: Body, wanted: Collection[Var], given: Collection[Var] = ()) -> str | None:
    """The cause and the remedy, if some variable could stand for anything at all."""
    visible = [*wanted, *outer_variables(body)]
    bound = bound_by(body, set(given), set(visible))
    for variable in visible:
        if variable not in bound:
            name = variable.name.partition("#")[0]
            return (
                f"nothing gives {name} its values. Add a condition outside any `not`, comparison "
                f"or aggregate that says what it ranges over, such as person({name})."
            )
    for literal in body:
        causes: list[str | None] = []
        match literal:
            case Not(inner):
                causes = [_lone_variable(inner, bound), why_unsafe(inner, [], bound)]
            case Aggregate(result, _, terms, inner):
                causes = [why_unsafe(inner, variables_in(*terms), bound - {result})]
            case Or(branches):
                causes = [why_unsafe(branch, [], bound) for branch in branches]
        if cause := next(filter(None, causes), None):
            return cause
    return None


def bound_by(body: Body, given: set[Var], visible: set[Var]) -> set[Var]:
    """The variables with values after the body. An aggregate waits for its `visible` ones."""
    bound = set(given)
    before = -1
    while len(bound) > before:
        before = len(bound)
        for literal in body:
            match literal:
                case Atom():
                    bound.update(variables_in(literal))
                case Compare() if found := assignment(literal, bound):
                    bound.add(found[0])
                case Aggregate(result, _, terms, inner):
                    if visible.intersection(variables_in(*terms, *inner)) <= bound:
                        bound.add(result)
                case Or(branches):
                    bound |= set.intersection(*(bound_by(b, bound, visible) for b in branches))
    return bound


def _lone_variable(negated: Body, bound: set[Var]) -> str | None:
    terms = list(terms_in(*negated))
    for variable in variables_in(*negated):
        if variable not in bound and not variable.anonymous and terms.count(variable) == 1:
            return (
                f'{variable.name} occurs only under `not`. Write _ if it means "any", or add a '
                f"condition outside the `not` that says what it ranges over."
            )
    return None
