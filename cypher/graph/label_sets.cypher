// How many entities have each combination of labels, class links and rdf:type targets. Read-only.
// params:  $markers, $typing (link types)
// returns: labels, markers, targets, count
MATCH (n:<<carrier>>)
RETURN labels(n) AS labels,
       CASE WHEN $markers = [] THEN [] ELSE [(n)-[r]->() WHERE type(r) IN $markers | type(r)] END AS markers,
       CASE WHEN $typing = [] THEN [] ELSE [(n)-[r]->(c) WHERE type(r) IN $typing | id(c)] END AS targets,
       count(*) AS count
