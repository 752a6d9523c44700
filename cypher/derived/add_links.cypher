// Stores derived links. A derived class is a link to its KgDerivation node.
// params:  $starts, $ends, $type, $step (later steps may rest on earlier ones, which proofs use)
UNWIND range(0, size($starts) - 1) AS row
MATCH (a) WHERE id(a) = $starts[row]
MATCH (b) WHERE id(b) = $ends[row]
CREATE (a)-[:$($type) {_inferred: $step}]->(b)
