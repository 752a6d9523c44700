// Applies each [link, sources].
// params:  $rows
UNWIND $rows AS row
MATCH ()-[link]->() WHERE id(link) = row[0]
SET link._sources = row[1]
