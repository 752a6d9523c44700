// Records which sources state these links.
// params:  $ids, $sources
MATCH ()-[link]->() WHERE id(link) IN $ids
SET link._sources = $sources
