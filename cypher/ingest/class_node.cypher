// The node to which the user's nodes are linked when a source puts them in this class.
// params:  $name
// returns: node
MERGE (class:KgClass {name: $name})
RETURN id(class) AS node
