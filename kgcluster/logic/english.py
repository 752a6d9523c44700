"""Concepts in English: "Female and has a sibling who has a child"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kgcluster.logic.concepts import (
    ANYTHING,
    AllOf,
    AnyOf,
    Concept,
    Equals,
    Goal,
    Instance,
    Lacks,
    Range,
    Some,
    Under,
    conjuncts,
    parts_of,
)
from kgcluster.logic.english_names import bounds_text, names_text, objects_text, range_text
from kgcluster.logic.terms import is_iri
from kgcluster.logic.words import (
    Phrase,
    a,
    attribute_name,
    counted,
    for_several,
    is_plural,
    means_people,
    relation_phrase,
    singular,
    words_of,
)

_NOUN_ENDING = re.compile(r"(er|or|ent|ant|ist|ion|ee|man|son)$")


class _Clause(NamedTuple):
    text: str
    link: str = "that"
    """The word that joins it to a noun: "a car *that* is short", "a car *whose* shape is oval"."""


def english(concept: Concept) -> str:
    match concept:
        case Instance(_, title) | Goal(_, title):
            return title
        case Lacks(Instance(_, title) | Goal(_, title)):
            return f"not {title}"
        case AllOf(()):
            return "anything"
        case AllOf() | AnyOf() if brief := _about_one_link(concept):
            return brief
        case AllOf(parts):
            return _joined(_parts(sorted(parts, key=_reading_order)), "and")
        case AnyOf(parts):
            return _joined(_parts(parts), "or")
    return _clause(concept).text


def _about_one_link(concept: Concept) -> str:
    """Says the verb once: "is annotated with transport but not membrane"."""
    links = [part for part in parts_of(concept) if isinstance(part, Some)]
    if len({link.role for link in links}) != 1 or not (objects := objects_text(concept)):
        return ""
    if (role := links[0].role).several:
        return f"{attribute_name(role.title)} includes {objects}"
    phrase = relation_phrase(role.title)
    if role.arity > 2 or role.position or role.category or role.attribute:
        return ""
    return f"{phrase.words if phrase.is_verb else f'has {phrase.words}'} {objects}"


def _reading_order(concept: Concept) -> tuple[bool, bool, bool]:
    return isinstance(concept, AnyOf), isinstance(concept, Lacks), not isinstance(concept, Instance)


def _parts(parts: Sequence[Concept]) -> list[str]:
    """After a clause, a class needs a verb too: "has a child and is not a Male"."""
    texts, after_clause = [], False
    for part in parts:
        if isinstance(part, AllOf | AnyOf):
            texts.append(f"({english(part)})")
        else:
            texts.append(_clause(part).text if after_clause else english(part))
        after_clause |= any(isinstance(inner, Some) for inner in parts_of(part))
    return texts


def _joined(texts: list[str], word: str) -> str:
    """A comma ends a part that has clauses or alternatives of its own."""
    involved = any(re.search(r" (who|that|whose|with|or|and) ", text) for text in texts[:-1])
    return f"{',' if involved else ''} {word} ".join(texts)


def _clause(concept: Concept, negated: bool = False) -> _Clause:
    is_ = "is not" if negated else "is"
    match concept:
        case Lacks(inner):
            return _clause(inner, not negated)
        case Instance(_, title) | Goal(_, title):
            noun = title[:1].isupper() or _NOUN_ENDING.search(title) or is_plural(title)
            return _Clause(f"{is_} {a(singular(title)) if noun and title.isalnum() else title}")
        case Some(role) if role.arity > 2 and not role.key:
            return _fact(concept, negated)
        case Some(role, (filler,), 1) if role.several and (names := names_text(filler)):
            verb = "does not include" if negated else "includes"
            return _Clause(f"{attribute_name(role.title)} {verb} {names}", "whose")
        case Some(role, (filler,), at_least) if role.attribute and at_least == 1 and not role.noun:
            return _attribute(role.title, filler, negated)
        case Some(role):
            phrase = relation_phrase(role.title)
            if role.attribute:
                name = attribute_name(role.title)
                suffix = " value" if not role.noun else " entry" if name[-1].isdigit() else ""
                phrase = Phrase(name + suffix)
            worded = _verb_link if phrase.is_verb else _noun_link
            return worded(concept, phrase, negated)
        case AllOf() | AnyOf() if not names_text(concept):
            return _Clause(f"{is_} ({english(concept)})")
        case Under(_, title):
            return _Clause(f"{is_} under {title}")
    return _Clause(f"{is_} {names_text(concept) or bounds_text(concept)}")


def _attribute(title: str, filler: Concept, negated: bool) -> _Clause:
    words = words_of(title)
    name = attribute_name(title)
    match filler:
        case AllOf(()):
            return _Clause(f"has {'no' if negated else 'a'} value for {name}")
        case Equals(bool(truth)) if not negated:
            if words[0] in ("is", "can") and words[1:]:
                return _Clause(" ".join([words[0], *([] if truth else ["not"]), *words[1:]]))
            if words[0] == "has" or (is_plural(name) and len(words) == 1):
                return _Clause(f"has {name}" if truth else f"has no {name}")
        case Range() if negated:
            return _Clause(f"has no {_compared(name, filler)}")
        case Range():
            text = _compared(name, filler)
            return _Clause(text, "whose" if text.startswith(f"{name} is ") else "with")
    return _Clause(f"{name} {_clause(filler, negated).text}", "whose")


def _compared(name: str, filler: Concept) -> str:
    if not isinstance(filler, Range):
        names = names_text(filler)
        return f"{name} = {names}" if names else f"{name} that {_clause(filler).text}"
    return range_text(name, filler)


def _noun_link(link: Some, phrase: Phrase, negated: bool) -> _Clause:
    """has a child; has 2 or more children who are ...; is a child of Ann."""
    role, filler, noun = link.role, link.fillers[0], phrase.words
    if role.position == 1 and not (role.noun or is_iri(role.name) or role.title.startswith("has")):
        # In Datalog, publication(Title, Author) does not make the author a publication.
        start = names_text(filler) or (
            _object(replace(link, at_least=1), False) * (filler != ANYTHING)
        )
        links = counted(
            f"{noun} link" if start else f"incoming {noun} link", link.at_least, negated
        )
        return _Clause(f"has {links}{start and ' from '}{start}{_property(link)}")
    if role.position == 1:
        verb = Phrase(f"is {a(noun)} of", f"is not {a(noun)} of")
        return _Clause(_verb_and_object(link, verb, negated))
    if role.category and (filler == ANYTHING or names_text(filler)):
        return _attribute(noun, filler, negated)
    if link.at_least == 1 and (names := names_text(filler)):
        return _Clause(f"{'does not have' if negated else 'has'} {noun} {names}{_property(link)}")
    conditions = _conditions(conjuncts(filler), means_people(noun, role.noun), link.at_least > 1)
    return _Clause(f"has {counted(noun, link.at_least, negated)}{conditions}{_property(link)}")


def _verb_link(link: Some, verb: Phrase, negated: bool) -> _Clause:
    """acted in a Movie; is directed by Ann; Ann acted in it."""
    if link.role.position == 0:
        return _Clause(_verb_and_object(link, verb, negated))
    if " " not in verb.words and verb.words.endswith("ed"):
        passive = Phrase(f"is {verb.words} by", f"is not {verb.words} by")
        return _Clause(_verb_and_object(link, passive, negated))
    if link.at_least == 1 and (names := names_text(link.fillers[0])):
        subject, words = names, verb.negated if negated else verb.words
    else:
        subject, words = _object(link, negated), verb.words
        if link.at_least > 1:
            words = for_several(words)
    return _Clause(f"{subject} {words} it{_property(link)}", "such that")


def _verb_and_object(link: Some, verb: Phrase, negated: bool) -> str:
    if link.at_least == 1 and (names := names_text(link.fillers[0])):
        return f"{verb.negated if negated else verb.words} {names}{_property(link)}"
    # "takes course" and "GraduateCourse" make "takes a GraduateCourse"
    start, _, last = verb.words.rpartition(" ")
    repeats = start and len(last) > 3 and _noun_of(link)[0].lower().endswith(last)
    return f"{start if repeats else verb.words} {_object(link, negated)}{_property(link)}"


def _noun_of(link: Some) -> tuple[str, list[Concept]]:
    """What to call the other end, and the conditions on it that this leaves unsaid."""
    parts = list(conjuncts(link.fillers[0]))
    for part in parts:
        if isinstance(part, Instance) and part.title[:1].isupper():
            return singular(part.title), [other for other in parts if other != part]
    return singular(link.role.noun), parts


def _object(link: Some, negated: bool) -> str:
    noun, parts = _noun_of(link)
    conditions = _conditions(parts, means_people(noun, link.role.noun), link.at_least > 1)
    if not noun and link.at_least == 1:
        return ("nothing" if negated else "something") + conditions
    return counted(noun or "thing", link.at_least, negated) + conditions


def _conditions(parts: Sequence[Concept], people: bool, several: bool) -> str:
    """Relative clauses: " that is short and is closed"."""
    texts, previous = [], ""
    for part in sorted(parts, key=_reading_order):
        text, link = _clause(part)
        if link == "such that" and text.endswith(" it"):
            text, link = text.removesuffix(" it"), "that"
        elif link == "that":
            link = "who" if people else link
            text = for_several(text) if several else text
        start = next((s for s in (f"{link} is ", f"{link} are ") if previous.startswith(s)), "")
        previous, same_link = f"{link} {text}", previous.startswith(f"{link} ") and link != "whose"
        if start and previous.startswith(start):
            texts.append(previous.removeprefix(start))
        else:
            texts.append(text if same_link else previous)
    return f" {_joined(texts, 'and')}" if texts else ""


def _property(link: Some) -> str:
    value = link.fillers[-1]
    if not link.role.key:
        return ""
    name = " ".join(words_of(link.role.key))
    return f" with {a(name) if value == ANYTHING else _compared(name, value)}"


def _fact(fact: Some, negated: bool) -> _Clause:
    """has 3 or more atom facts with carbon and argument 5 ≥ 0.1"""
    role = fact.role
    arguments = [
        names
        if (names := names_text(part)) and not _is_number(part)
        else _compared(f"argument {at + 1}", part)
        for at, filler in zip(role.others, fact.fillers, strict=True)
        for part in conjuncts(filler)
    ]
    facts = counted(f"{role.title} fact", fact.at_least, negated)
    start = f"is argument {role.position + 1} of" if role.numbered else "has"
    return _Clause(f"{start} {facts}" + (f" with {' and '.join(arguments)}" if arguments else ""))


def _is_number(filler: Concept) -> bool:
    return isinstance(filler, Equals) and not isinstance(filler.value, str)
