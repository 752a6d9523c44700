// The derived links of one type, with the step that derived each. Read-only.
// returns: starts, ends, steps
MATCH (a)-[link:<<token>>]->(b)
RETURN collect(id(a)) AS starts, collect(id(b)) AS ends, collect(coalesce(link._inferred, 0)) AS steps
