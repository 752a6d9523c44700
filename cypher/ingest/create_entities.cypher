// Creates an entity for each [properties, labels].
// params:  $rows
// returns: nodes
UNWIND $rows AS row
CREATE (entity:KgEntity:$(row[1]))
SET entity = row[0]
RETURN collect(id(entity)) AS nodes
