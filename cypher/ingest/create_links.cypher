// Creates the links of each [type, properties, start nodes, end nodes].
// params:  $groups
UNWIND $groups AS group
UNWIND range(0, size(group[2]) - 1) AS index
WITH group[0] AS type, group[1] AS properties, group[2][index] AS from, group[3][index] AS to
MATCH (start) WHERE id(start) = from
MATCH (end) WHERE id(end) = to
CREATE (start)-[link:$(type)]->(end)
SET link = properties
