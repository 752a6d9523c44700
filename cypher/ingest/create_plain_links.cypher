// Creates a whole batch of links of one type, without attributes. With the type in its text, it
// is quicker than create_links, and so many links are worth planning a query for.
// params:  $starts, $ends, $sources
UNWIND range(0, size($starts) - 1) AS index
MATCH (start) WHERE id(start) = $starts[index]
MATCH (end) WHERE id(end) = $ends[index]
CREATE (start)-[:<<type>> {_sources: $sources}]->(end)
