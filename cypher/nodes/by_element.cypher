// The internal ids of the entities among some nodes that a user's query returned. Read-only.
// params:  $elements
// returns: elements, nodes
MATCH (n:<<carrier>>) WHERE elementId(n) IN $elements
RETURN collect(elementId(n)) AS elements, collect(id(n)) AS nodes
