"""One group on each line, as its members' names with spaces between: complexes, modules, sets."""

import hashlib

from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.logic.statements import BLANK_PREFIX, NODE, Shape, Statements


def read(file: File, format: str, options: Options) -> Statements:
    statements = Statements(file.name, format, must_join=True)
    declared = statements.declared
    declared.class_name = options.class_name or file.stem
    membership = Shape(options.relation or f"in_{file.stem}", (NODE, NODE))
    statements.notes.append(
        f"each line is of the class {declared.class_name}; its members have the link "
        f"{membership.name} to it"
    )
    groups = [members for line in file.text().split("\n") if (members := line.split())]
    scope = hashlib.sha256(repr(groups).encode()).hexdigest()[:10]
    for number, members in enumerate(groups, 1):
        id = f"{BLANK_PREFIX}{scope}-{number}"
        declared.ids.append(id)
        declared.keys[id] = f"{file.stem}-{number}"
        statements.extend(membership, members, [id] * len(members))
    statements.extend(Shape(declared.class_name, (NODE,)), declared.ids)
    return statements
