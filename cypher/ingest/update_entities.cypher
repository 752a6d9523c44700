// Applies each [properties, labels, node, former labels]. A null removes its property.
// params:  $rows
UNWIND $rows AS row
MATCH (entity) WHERE id(entity) = row[2] AND entity:KgEntity AND entity.id = row[0].id
REMOVE entity:$(row[3])
SET entity:$(row[1]), entity += row[0]
