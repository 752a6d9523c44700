"""GO annotation files (GAF 1.0 to 2.2): `Gene` nodes, with `annotated_with` links to terms."""

from collections.abc import Iterable

from kgcluster.errors import InputError
from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.logic.statements import GENE, NODE, Shape, Statements

_ANNOTATED_WITH = Shape("annotated_with", (NODE, NODE))
_FIELDS = 15
_ASPECTS = {
    **dict.fromkeys(("p", "bp", "process", "biological_process"), "P"),
    **dict.fromkeys(("f", "mf", "function", "molecular_function"), "F"),
    **dict.fromkeys(("c", "cc", "component", "cellular_component"), "C"),
}


def read(file: File, format: str, options: Options) -> Statements:
    statements = Statements(file.name, format, must_join=True)
    declared = statements.declared
    declared.class_name, declared.joins_on_aliases = GENE, True
    aspects = {_aspect(name) for name in _listed(options.aspects)}
    wanted = {code.upper() for code in _listed(options.evidence)}
    unwanted = {code.upper() for code in _listed(options.without_evidence)} | ({"ND"} - wanted)
    bad_lines = []
    with file.lines() as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip() or line.lstrip('" ').startswith("!"):
                continue
            fields = [field.strip().strip('"') for field in line.split("\t")]
            if len(fields) < _FIELDS or not (fields[0] and fields[1] and ":" in fields[4]):
                bad_lines.append(number)
                statements.skip("rows that lack a field, the gene's id or the term's id", number)
                continue
            database, key, symbol, qualifiers, term, _, code, _, aspect, _, synonyms = fields[:11]
            gene = key if key.startswith(f"{database}:") else f"{database}:{key}"
            if gene not in declared.keys:
                declared.keys[gene] = key
                declared.names[gene] = 0, symbol or key
                declared.aliases[gene] = [name for name in synonyms.split("|") if name]
            code = code.upper()
            if "NOT" in qualifiers.upper().replace("|", " ").split():
                statements.skip("denials (NOT)", number)
            elif code in unwanted:
                statements.skip(f"annotations with evidence {code}")
            elif wanted and code not in wanted:
                statements.skip("annotations with other evidence")
            elif aspects and aspect.upper() not in aspects:
                statements.skip("annotations of other aspects")
            else:
                statements.add(_ANNOTATED_WITH, gene, term)
    if bad_lines and not options.skip_bad:
        raise InputError(
            f"{file.name}:{bad_lines[0]}: a GAF row needs {_FIELDS} tab-separated fields, with the "
            f"gene's id in the second and the term's in the fifth. Rows that do not: "
            f"{len(bad_lines):,} (lines {', '.join(map(str, bad_lines[:10]))}). Correct them, or "
            "pass --skip-bad to load the rest."
        )
    declared.ids = list(declared.keys)
    statements.extend(Shape(GENE, (NODE,)), declared.ids)
    return statements


def _listed(values: Iterable[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",")]


def _aspect(name: str) -> str:
    if name.lower() not in _ASPECTS:
        raise InputError(f"--aspect {name}: choose process, function or component.")
    return _ASPECTS[name.lower()]
