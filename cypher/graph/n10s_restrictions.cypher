// The restrictions that n10s.onto.import flattened into links. Read-only.
// returns: type, class, filler (node ids), property (an IRI), kind
MATCH (class)-[link:<<types>>]->(filler)
RETURN type(link) AS type, id(class) AS class, id(filler) AS filler,
       link.onPropertyURI AS property, link.restrictionType AS kind
ORDER BY property, kind
