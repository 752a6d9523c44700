// Takes the sources off these links, and deletes a link that has no other.
// params:  $ids, $sources
UNWIND $ids AS id
MATCH ()-[link]->() WHERE id(link) = id
WITH link, [source IN link._sources WHERE NOT source IN $sources] AS others
FOREACH (_ IN CASE WHEN others <> [] THEN [1] END | SET link._sources = others)
WITH link WHERE others = []
DELETE link
