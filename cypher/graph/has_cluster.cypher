// One row if a stored cluster has this id, else none. Read-only.
// params:  $id
// returns: found
MATCH (:KgCluster {id: $id})
RETURN true AS found LIMIT 1
