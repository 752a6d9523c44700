// Creates a fact node for each [properties, argument nodes]. $types names the link to each.
// params:  $label, $types, $rows
UNWIND $rows AS row
CREATE (fact:KgFact:$($label))
SET fact = row[0]
WITH fact, row[1] AS nodes
UNWIND range(0, size(nodes) - 1) AS index
MATCH (argument) WHERE id(argument) = nodes[index]
CREATE (fact)-[:$($types[index])]->(argument)
