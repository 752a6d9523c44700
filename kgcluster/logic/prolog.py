"""Prolog's surface syntax: tokens and operator trees, before any meaning is given to them."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from kgcluster.errors import RuleError
from kgcluster.logic.terms import Var

MAX_NESTING = 100
MAX_ITEMS = 50_000

GAP = re.compile(r"(?:\s+|%[^\n]*|/\*.*?\*/)*+", re.DOTALL)
NUMBER = r"[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
NUMBER_PATTERN = re.compile(f"-?{NUMBER}")
_TOKEN = re.compile(
    rf"""(?P<number>{NUMBER})(?!\w)
      | (?P<name>\#?[^\W\d]\w*)
      | (?P<quoted>'(?:[^'\\\n]++|''|\\.)*+')
      | (?P<string>"(?:[^"\\\n]++|""|\\.)*+")
      | (?P<symbol>:-|\?-|-->|->|\\\+|=\.\.|\.\.|=:=|=\\=|\\==|\\=|==|=<|<=|>=|!=|<>
          |@=<|@>=|@<|@>|//|\*\*|\w+|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))|''|\"\"", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}

COMPARISONS = {
    **dict.fromkeys(["=", "==", "=:=", "is"], "="),
    **dict.fromkeys(["!=", "\\=", "\\==", "=\\=", "<>"], "!="),
    **dict.fromkeys(["<=", "=<", "@=<"], "<="),
    **dict.fromkeys([">=", "@>="], ">="),
    **dict.fromkeys(["<", "@<"], "<"),
    **dict.fromkeys([">", "@>"], ">"),
}
_LOOSENESS = {
    **dict.fromkeys([":-", "-->"], 1200),
    ";": 1100,
    "->": 1050,
    ",": 1000,
    **dict.fromkeys([*COMPARISONS, "=.."], 700),
    "..": 600,
    **dict.fromkeys("+-", 500),
    **dict.fromkeys(["*", "/", "//", "mod"], 400),
    **dict.fromkeys(["**", "^"], 200),
}
_ARGUMENT = 999
AGGREGATES = ("count", "sum", "min", "max")
LIST_BUILDERS = ("findall", "setof", "bagof")
BUILT_INS = {
    **dict.fromkeys(["nl", "fail"], 0),
    **dict.fromkeys(["assert", "asserta", "assertz", "retract", "retractall"], 1),
    **dict.fromkeys(["call", "once", "var", "nonvar", "write", "writeln"], 1),
    **dict.fromkeys(["=..", "forall"], 2),
    "functor": 3,
}
"""Predicates that only Prolog can run, each with its arity."""


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class Tree(NamedTuple):
    """A name or operator with its arguments. A quoted name is never an operator or a keyword."""

    name: str
    args: tuple["Syntax", ...] = ()
    quoted: bool = False


Syntax: TypeAlias = Tree | Var | str | int | float


def number(text: str) -> int | float | str:
    """An integer too long for Python to read is kept as its text."""
    if not text.lstrip("-").isdigit():
        return float(text)
    return int(text) if len(text) < 400 else text


class Reader:
    """Reads one tree at a time from `text`, starting at `position`."""

    def __init__(self, text: str, source: str) -> None:
        self.text = text
        self.source = source
        self.position = 0
        self._anonymous = 0

    def clause(self, final_dot: bool = True) -> Syntax:
        self._anonymous = 0
        tree = self._expression(1200, 0)
        if final_dot or self._peek().kind != "end":
            self._expect(".", "a comma or a full stop")
        return tree

    def expect_end(self) -> None:
        if self._peek().kind != "end":
            raise self._error(self._peek(), "the end")

    def skip_clause(self) -> None:
        """Pass the next full stop, without reading what comes before it."""
        for token in self._tokens():
            if token.kind == "end":
                raise self._error(token, "a full stop")
            if token.text == ".":
                return

    def _expression(self, limit: int, depth: int) -> Syntax:
        left = self._operand(depth)
        while _LOOSENESS.get(operator := self._peek().text, limit + 1) <= limit:
            operands = [left]
            depth += 1
            # Commas and semicolons gather all their operands, so that a long body stays shallow.
            while (len(operands) == 1 or operator in ",;") and self._take(operator):
                operands.append(self._expression(_LOOSENESS[operator] - 1, depth))
            left = Tree(operator, tuple(operands))
        return left

    def _operand(self, depth: int) -> Syntax:
        token = self._next()
        if depth > MAX_NESTING:
            raise self._error(token, f"at most {MAX_NESTING} levels of nesting")
        depth += 1
        match token.kind, token.text:
            case "number", text:
                return number(text)
            case "string", text:
                return _unquoted(text)
            case ("symbol", "\\+") | ("name", "not") if not self._at_operand_end():
                return Tree("\\+", (self._expression(900, depth),))
            case "name" | "quoted", _:
                return self._named(token, depth)
            case _, "-" | "+":
                operand = self._expression(200, depth)
                if isinstance(operand, int | float):
                    return -operand if token.text == "-" else operand
                return Tree(token.text, (operand,))
            case _, "(":
                inner = self._expression(1200, depth)
                self._expect(")", "a closing parenthesis")
                return inner
            case _, "[":
                return self._list(depth)
            case _, "!":
                return Tree("!")
        raise self._error(token, "a name, a variable, a number or a string")

    def _named(self, token: Token, depth: int) -> Syntax:
        quoted = token.kind == "quoted"
        name = _unquoted(token.text) if quoted else token.text
        if self._take("("):
            args = () if self._peek().text == ")" else self._arguments(depth)
            self._expect(")", "a comma or a closing parenthesis")
            return Tree(name, args, quoted)
        if quoted:
            return Tree(name, (), quoted)
        if name.lstrip("#") in AGGREGATES and self._take("{"):
            terms = self._arguments(depth)
            self._expect(":", "a colon, as in count { Y : child(X, Y) }")
            body = self._expression(1100, depth)
            self._expect("}", "a closing brace")
            return Tree("{}", (Tree(name.lstrip("#")), Tree("[]", terms), body))
        if name == "_":
            self._anonymous += 1
            return Var(f"_#{self._anonymous}")
        return Var(name) if name[0].isupper() or name[0] == "_" else Tree(name)

    def _list(self, depth: int) -> Tree:
        items = () if self._peek().text == "]" else self._arguments(depth)
        if self._take("|"):
            items = (*items[:-1], Tree("|", (items[-1], self._expression(_ARGUMENT, depth))))
        self._expect("]", "a comma or a closing bracket")
        return Tree("[]", items)

    def _arguments(self, depth: int) -> tuple[Syntax, ...]:
        args = [self._expression(_ARGUMENT, depth)]
        while self._take(","):
            if len(args) == MAX_ITEMS:
                raise self._error(self._peek(), f"at most {MAX_ITEMS:,} items between brackets")
            args.append(self._expression(_ARGUMENT, depth))
        return tuple(args)

    def _at_operand_end(self) -> bool:
        return self._peek().text in (",", ")", "]", ".", "")

    def _peek(self) -> Token:
        gap = GAP.match(self.text, self.position)
        assert gap is not None
        found = _TOKEN.match(self.text, gap.end())
        if found is None:
            return Token("end", "", self.position, gap.end())
        return Token(found.lastgroup or "", found[0], found.start(), found.end())

    def _next(self) -> Token:
        token = self._peek()
        self.position = token.end
        return token

    def _tokens(self) -> Iterator[Token]:
        while True:
            yield self._next()

    def _take(self, text: str) -> bool:
        token = self._peek()
        if token.text == text:
            self.position = token.end
        return token.text == text

    def _expect(self, text: str, wanted: str) -> None:
        if not self._take(text):
            raise self._error(self._peek(), wanted)

    def _error(self, token: Token, wanted: str) -> RuleError:
        line = self.text.count("\n", 0, token.start) + 1
        begin = self.text.rfind("\n", 0, token.start) + 1
        shown = self.text[max(begin, token.start - 100) : token.start + 60].partition("\n")[0]
        found = "the end of the text" if token.kind == "end" else f"`{token.text[:40]}`"
        if token.text in ("'", '"'):
            found = "a quote that is not closed on its line"
        return RuleError(
            f"{self.source}:{line}: syntax error: expected {wanted}, but found {found}.\n"
            f"  {line} | {shown.rstrip()}"
        )


def _unquoted(text: str) -> str:
    quote = text[0]

    def plain(escape: re.Match[str]) -> str:
        if escape[1]:
            code = int(escape[1], 16)
            return escape[0] if 0xD800 <= code <= 0xDFFF else chr(code)
        if escape[2]:
            return _ESCAPED.get(escape[2], escape[0])
        return quote if escape[0][0] == quote else escape[0]

    return _ESCAPE.sub(plain, text[1:-1])
