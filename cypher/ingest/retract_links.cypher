// Takes the sources off these links, and deletes a link that has no other.
// With UNWIND, a plan made while the graph was small would scan all links for each id.
// params:  $ids, $sources
MATCH ()-[link]->() WHERE id(link) IN $ids
WITH link, [source IN link._sources WHERE NOT source IN $sources] AS others
FOREACH (_ IN CASE WHEN others <> [] THEN [1] END | SET link._sources = others)
WITH link WHERE others = []
DELETE link
