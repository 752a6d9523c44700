"""Reading the names that people give to predicates as English words."""

import re
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]+s?(?![a-z])\d*|[^\W\d_][^\WA-Z_]*|\d+")
_PREPOSITIONS = re.compile(
    "about|after|as|at|before|by|for|from|in|into|of|on|over|to|under|upon|with|within"
)
_JOINED_PREPOSITION = re.compile(r"(\w{3,}(?:ed|en|ght))(by|in|to|with)|(part|member|kind)(of)")
_PAST = re.compile("wrote|bought|sold|made|won|sent|met|saw|taught|paid|built|led|ran|gave")
_PARTICIPLES = re.compile("born|written|taught|made|known|held|sold|built|found|part")
_NOT_VERBS = re.compile(
    "address|class|status|series|species|news|genus|campus|analysis|basis|process|"
    "alias|sales|years|units|parts|terms|goods|hours|days|bed|seed|speed|breed|feed"
)
_STATES = re.compile("married|located|related|based|connected|linked|annotated|involved")
_NEEDS_WITH = re.compile(
    "(interact|collaborat|communicat|compet|correlat|associat|overlap|tagg)e?[sd]"
)
_NETWORKS = re.compile(r"edges|links|pairs|\w+(ions|ings|ships)")
_IRREGULAR_PLURALS = {"child": "children", "person": "people", "man": "men", "woman": "women"}
_PEOPLE = re.compile(
    r"person|people|human|user|customer|employee|student|professor|faculty|patient|author|actor"
    r"|advisor|child|parent|sibling|spouse|friend|male",
    re.IGNORECASE,
)


class Phrase(NamedTuple):
    """A relation's name as a noun ("child"), or as a verb with its negation ("acted in")."""

    words: str
    negated: str = ""

    @property
    def is_verb(self) -> bool:
        return bool(self.negated)


def words_of(name: str) -> list[str]:
    """ "hasChild", "HAS_CHILD" and "has child" give the same. Acronyms keep their capitals."""
    shouting = name.isupper() and len(name) > 3
    found = name.split() if " " in name else _WORD.findall(name)
    if re.search(r"[^\w\s.:-]", name) or not found:
        return [name]
    return [word.lower() if shouting or word.istitle() else word for word in found]


def relation_phrase(name: str) -> Phrase:
    words = words_of(name)
    if joined := _JOINED_PREPOSITION.fullmatch(words[-1]):
        words[-1:] = filter(None, joined.groups())
    if len(words) > 1 and words[-1].lower() == "id":
        words.pop()
    if _NEEDS_WITH.fullmatch(" ".join(words)):
        words.append("with")
    first, rest, whole = words[0], " ".join(words[1:]), " ".join(words)
    if first in ("has", "have") and rest and not _PREPOSITIONS.fullmatch(words[-1]):
        return Phrase(rest)
    if first in ("is", "was", "can") and rest:
        return Phrase(whole, f"{first} not {rest}")
    if first == "has" and rest:
        return Phrase(whole, f"does not have {rest}")
    if _STATES.fullmatch(first) or (first.endswith("ed") and rest in ("with", "to", "as", "under")):
        return _state(whole if rest else f"{first} to")
    if not rest and is_plural(first) and (name.istitle() or _NETWORKS.fullmatch(first)):
        # Edge lists are named after their files: Collins.txt, interactions.tsv.
        return _state(f"linked by {name} to")
    if not _NOT_VERBS.fullmatch(first) and words[-1] != "by":
        if first.endswith("ed") or _PAST.fullmatch(first):
            return Phrase(whole, f"never {whole}")
        if first.endswith("s") and not first.endswith(("ss", "us", "is")) and len(first) > 3:
            return Phrase(whole, f"does not {_infinitive(first)} {rest}".strip())
    if rest and (_PREPOSITIONS.fullmatch(words[-1]) or _PREPOSITIONS.fullmatch(first)):
        return _state(whole)
    return Phrase(whole)


def is_participle(word: str) -> bool:
    regular = word.endswith("ed") and not _NOT_VERBS.fullmatch(word)
    return regular or _PARTICIPLES.fullmatch(word) is not None


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def means_people(*nouns: str) -> bool:
    return any(_PEOPLE.search(noun) for noun in nouns)


def a(noun: str) -> str:
    if is_plural(noun):
        return noun
    vowel = re.match(r"(?!uni|us[ae]|eu|one)[aeiou]", noun, re.IGNORECASE)
    return f"{'an' if vowel else 'a'} {noun}"


def plural(noun: str) -> str:
    start, _, last = noun.rpartition(" ")
    if irregular := _IRREGULAR_PLURALS.get(last.lower()):
        return f"{start} {last[0]}{irregular[1:]}".strip()
    if is_plural(noun):
        return noun
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def singular(noun: str) -> str:
    """Tables are often named in the plural."""
    if not is_plural(noun) or _NOT_VERBS.fullmatch(noun.lower()) or len(noun) < 4:
        return noun
    return noun[:-1] if noun.lower().endswith("movies") else _infinitive(noun)


def attribute_name(title: str) -> str:
    return " ".join(words_of(title)).removeprefix("has ")


def counted(noun: str, at_least: int, negated: bool) -> str:
    if at_least == 1:
        return f"no {noun}" if negated else a(noun)
    if negated:
        return f"at most {at_least - 1} {noun if at_least == 2 else plural(noun)}"
    return f"{at_least} or more {plural(noun)}"


def for_several(verb_phrase: str) -> str:
    if noun := re.fullmatch(r"is (not )?an? (\w+)", verb_phrase):
        return f"are {noun[1] or ''}{plural(noun[2])}"
    verb, _, rest = verb_phrase.partition(" ")
    irregular = {"is": "are", "has": "have", "was": "were", "does": "do"}
    negated = relation_phrase(verb).negated
    regular = negated.removeprefix("does not ") if negated.startswith("does") else verb
    return f"{irregular.get(verb, regular)} {rest}".strip()


def _state(words: str) -> Phrase:
    return Phrase(f"is {words}", f"is not {words}")


def _infinitive(verb: str) -> str:
    if verb.endswith("ies"):
        return verb[:-3] + "y"
    return verb[:-2] if verb.endswith(("ches", "shes", "sses", "xes", "oes")) else verb[:-1]
