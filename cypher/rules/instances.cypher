// Instance checking for many axioms in one pass: domains, ranges, intersections, someValuesFrom,
// allValuesFrom, hasValue and disjointness all take this shape. Read-only.
// A node's marks say what it is and has: `:Label`, `.key`, `>OUTGOING` and `<INCOMING`. Nodes with
// the same marks are tested once, and only those that pass have their neighbours looked at.
// rule:    head(X) :- a(X), b(X), ..., r(X, Y), c(Y), ..., not head(X).
// params:  $nodes, $relevant (a map with the marks that matter as keys), $rules (each has a number;
//          `tests`, lists of marks of which a node needs one each; `implied`, marks that make the
//          head hold already; and `links`, conditions on neighbours)
// returns: rule, nodes
UNWIND $nodes AS node
MATCH (x:<<carrier>>) WHERE id(x) = node
WITH x, [label IN labels(x) | ':' + label]
        + [key IN keys(x) WHERE $relevant['.' + key] AND x[key] <> [] | '.' + key]
        + COLLECT { MATCH (x)-[link]->() WITH DISTINCT type(link) AS type RETURN '>' + type ORDER BY type }
        + COLLECT { MATCH (x)<-[link]-() WITH DISTINCT type(link) AS type RETURN '<' + type ORDER BY type }
        AS marks
WITH [mark IN marks WHERE $relevant[mark]] AS marks, collect(x) AS alike
UNWIND $rules AS rule
WITH rule, alike
WHERE all(test IN rule.tests WHERE any(mark IN marks WHERE test[mark]))
  AND none(mark IN marks WHERE rule.implied[mark] IS NOT NULL)
UNWIND alike AS x
WITH rule, x
WHERE all(wanted IN rule.links WHERE wanted.present = EXISTS {
  MATCH (x)-[link]-(y)
  WHERE (wanted.marks['>' + type(link)] AND startNode(link) = x
         OR wanted.marks['<' + type(link)] AND endNode(link) = x)
    AND (wanted.node IS NULL OR id(y) = wanted.node)
    AND all(test IN wanted.tests WHERE any(label IN labels(y) WHERE test[':' + label])
            OR EXISTS { MATCH (y)-[marker]->() WHERE test['>' + type(marker)] })
})
RETURN rule.number AS rule, collect(id(x)) AS nodes
