"""What the tree of one clause means: a fact, a rule or a body. Prolog beyond that is refused."""

import datetime
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from kgcluster.logic.printer import name_text, term_text
from kgcluster.logic.prolog import (
    AGGREGATES,
    BUILT_INS,
    COMPARISONS,
    LIST_BUILDERS,
    Syntax,
    Tree,
)
from kgcluster.logic.safety import why_unsafe
from kgcluster.logic.terms import (
    Aggregate,
    Arithmetic,
    Atom,
    Body,
    Compare,
    Constant,
    Entity,
    Expression,
    Literal,
    Not,
    Or,
    Origin,
    Rule,
    Term,
    Var,
    variables_in,
)

MAX_ARITY = 100

BOOLEANS = {"true": True, "false": False}
_MOMENTS = {"date": datetime.date, "datetime": datetime.datetime, "time": datetime.time}
_ARITHMETIC = {("+", 2), ("-", 2), ("*", 2), ("/", 2), ("//", 2), ("mod", 2), ("abs", 1)}
_USE_AGGREGATE = "Use an aggregate, as in N = count { Y : child(X, Y) }."
_NOT_DATALOG = {
    ("!", 0): "a cut (!) is Prolog, not Datalog. Remove it, or state the other case with `not`.",
    ("->", 2): "if-then-else is Prolog, not Datalog. Write one rule for each case, using `not`.",
    ("-->", 2): "a grammar rule is Prolog, not Datalog. Remove it.",
    (":-", 2): "`:-` stands twice in one clause. End the first rule with a full stop.",
    **{
        (name, 3): f"{name}/3 builds a list, which Datalog cannot. {_USE_AGGREGATE}"
        for name in LIST_BUILDERS
    },
    **{
        (name, arity): f"{name}/{arity} is Prolog, not Datalog. Remove it from the rule."
        for name, arity in BUILT_INS.items()
    },
}


class Fact(NamedTuple):
    name: str
    args: tuple[Constant, ...]
    line: int


class Compound(str):
    """A list or nested term in a fact, kept as its text."""

    __slots__ = ()


class NotDatalogError(Exception):
    """Holds the cause and the remedy."""


def clause_of(tree: Syntax, origin: Origin) -> Fact | Rule:
    meaning = _Meaning()
    match tree:
        case Tree(":-", (head, body), False):
            literals = meaning.body(body)
            *computed, atom = meaning.atom(head)
            assert isinstance(atom, Atom)
            rule = Rule(atom, (*literals, *computed), origin)
            if cause_and_remedy := why_unsafe(rule.body, variables_in(atom)):
                _refuse(f"the rule is unsafe: {cause_and_remedy}")
            return rule
    name, args = _predicate(tree)
    return Fact(name, tuple(map(_ground, args)), origin.line)


def _predicate(tree: Syntax) -> tuple[str, tuple[Syntax, ...]]:
    if isinstance(tree, Tree) and not tree.quoted and (tree.name, len(tree.args)) in _NOT_DATALOG:
        _refuse(_NOT_DATALOG[tree.name, len(tree.args)])
    if not isinstance(tree, Tree) or not (tree.quoted or tree.name.isidentifier()):
        _refuse(f"{_text(tree)} stands where a predicate is expected, as in parent(ann, bob).")
    if not tree.name:
        _refuse("a predicate needs a name.")
    if len(tree.args) > MAX_ARITY:
        _refuse(f"{tree.name} has {len(tree.args)} arguments; the limit is {MAX_ARITY}.")
    return tree.name, tree.args


def _simple(tree: Syntax) -> Term | None:
    """The term that a tree spells, or None for a list or nested term."""
    match tree:
        case Tree(name, (), quoted) if quoted or name.isidentifier():
            return Entity(name) if quoted else BOOLEANS.get(name, Entity(name))
        case Tree(name, (str(text),), False) if name in _MOMENTS:
            try:
                return _MOMENTS[name].fromisoformat(text)  # type: ignore[attr-defined,no-any-return]
            except ValueError:
                _refuse(f"{_text(tree)} is not a {name} in ISO 8601 form.")
        case Tree():
            return None
    return tree


def _ground(tree: Syntax) -> Constant:
    for variable in _variables(tree):
        name = variable.name.partition("#")[0]
        _refuse(
            f"a fact cannot hold the variable {name}. If it is a name, quote it: '{name}'; "
            "otherwise give the clause a body that says what it ranges over."
        )
    term = _simple(tree)
    assert not isinstance(term, Var)
    return Compound(_text(tree)) if term is None else term


def _variables(tree: Syntax) -> Iterator[Var]:
    if isinstance(tree, Var):
        yield tree
    elif isinstance(tree, Tree):
        for arg in tree.args:
            yield from _variables(arg)


def _text(tree: Syntax) -> str:
    match tree:
        case Tree("[]", items, False):
            return "[" + ",".join(map(_text, items)) + "]"
        case Tree(name, args, False) if not name.isidentifier():
            parts = [f"({_text(arg)})" if _is_operation(arg) else _text(arg) for arg in args]
            return name.join(parts) if len(parts) > 1 else name + "".join(parts)
        case Tree(name, args):
            return name_text(name) + ("(" + ",".join(map(_text, args)) + ")" if args else "")
    return term_text(tree)


def _is_operation(tree: Syntax) -> bool:
    return isinstance(tree, Tree) and not (
        tree.quoted or tree.name.isidentifier() or tree.name == "[]"
    )


def body_of(tree: Syntax) -> Body:
    return _Meaning().body(tree)


class _Meaning:
    """Turns the trees of one clause into literals."""

    def __init__(self) -> None:
        self._helpers = 0

    def body(self, tree: Syntax) -> Body:
        match tree:
            case Tree(",", parts, False):
                return tuple(literal for part in parts for literal in self.body(part))
            case Tree(";", branches, False):
                return (Or(tuple(map(self.body, branches))),)
            case Tree("\\+", (inner,), False):
                return (Not(self.body(inner)),)
            case Tree("true", (), False):
                return ()
            case Tree("aggregate_all", (Tree(function, terms), goal, result), False):
                return self._aggregate_all(function, terms, goal, result)
            case Tree(operator, (left, right), False) if operator in COMPARISONS:
                return self._comparison(COMPARISONS[operator], left, right)
        return self.atom(tree)

    def atom(self, tree: Syntax) -> Body:
        """The atom, after an equation for each argument such as `N + 1`."""
        name, args = _predicate(tree)
        equations: list[Literal] = []
        terms: list[Term] = []
        for arg in args:
            if isinstance(arg, Tree) and _is_operation(arg) and _has_number(arg):
                terms.append(self._helper())
                equations.append(Compare("=", terms[-1], self._expression(arg)))
            else:
                terms.append(_term(arg))
        return (*equations, Atom(name, tuple(terms)))

    def _comparison(self, operator: str, left: Syntax, right: Syntax) -> Body:
        match left, right:
            case _, Tree("{}", (Tree(function), Tree(_, terms), inner), False):
                direct = operator == "=" and isinstance(left, Var)
                result = left if direct and isinstance(left, Var) else self._helper()
                aggregate = Aggregate(result, function, tuple(map(_term, terms)), self.body(inner))
                if direct:
                    return (aggregate,)
                return aggregate, Compare(operator, self._expression(left), result)
            case Tree("{}", _, False), _:
                return self._comparison(operator.translate({60: ">", 62: "<"}), right, left)
        return (Compare(operator, self._expression(left), self._expression(right)),)

    def _aggregate_all(
        self, function: str, terms: tuple[Syntax, ...], goal: Syntax, result: Syntax
    ) -> Body:
        if function not in AGGREGATES or len(terms) != (function != "count"):
            _refuse(f"aggregate_all takes count, sum(V), min(V) or max(V). {_USE_AGGREGATE}")
        # Prolog aggregates over every solution, so each variable of the goal tells them apart.
        solutions = [
            v for part in self.body(goal) if isinstance(part, Atom) for v in variables_in(part)
        ]
        every = Tree("[]", tuple(dict.fromkeys((*terms, *solutions))) or (1,))
        return self._comparison("=", result, Tree("{}", (Tree(function), every, goal)))

    def _expression(self, tree: Syntax) -> Expression:
        match tree:
            case Tree("-", (operand,), False):
                return Arithmetic("-", (0, self._expression(operand)))
            case Tree(operator, operands, False) if (operator, len(operands)) in _ARITHMETIC:
                return Arithmetic(operator, tuple(map(self._expression, operands)))
        return _term(tree)

    def _helper(self) -> Var:
        self._helpers += 1
        return Var(f"_#value{self._helpers}")


def _has_number(tree: Syntax) -> bool:
    if isinstance(tree, Tree):
        return any(map(_has_number, tree.args))
    return isinstance(tree, int | float)


def _term(tree: Syntax) -> Term:
    term = _simple(tree)
    if isinstance(term, int) and not -(2**63) <= term < 2**63:
        _refuse(f"{term} does not fit in 64 bits. Write it with an exponent, as in 1e30.")
    if term is not None:
        return term
    if any(_variables(tree)) or _is_operation(tree):
        _refuse(
            f"{_text(tree)} builds a list or a nested term, which Datalog cannot. Give each part "
            "an argument of its own; arithmetic takes + - * / // mod abs, as in Z is X - Y."
        )
    return _text(tree)


def _refuse(cause: str) -> NoReturn:
    raise NotDatalogError(cause)
