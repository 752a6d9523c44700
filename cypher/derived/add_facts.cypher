// Stores derived facts that are neither a class nor a link between two entities.
// params:  $facts (pairs of a map of values, and a list of [link type, node]), $label, $step
UNWIND $facts AS row
CREATE (fact:KgFact:$($label))
SET fact = row[0], fact._inferred = $step
WITH fact, row
UNWIND row[1] AS argument
MATCH (entity) WHERE id(entity) = argument[1]
CREATE (fact)-[:$(argument[0])]->(entity)
