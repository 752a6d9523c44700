// One shortest path between two nodes, as the evidence for a closure. Read-only.
// params:  $start, $end
// returns: nodes, types, forward (for each link, whether the path follows its direction)
MATCH (start) WHERE id(start) = $start
MATCH (end) WHERE id(end) = $end
MATCH path = <<path>>
WITH nodes(path) AS nodes, relationships(path) AS links LIMIT 1
RETURN [node IN nodes | id(node)] AS nodes, [link IN links | type(link)] AS types,
       [at IN range(0, size(links) - 1) | startNode(links[at]) = nodes[at]] AS forward
