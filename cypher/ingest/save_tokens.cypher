// Replaces the records of these tokens. One that no source uses is not written again.
// params:  $names
WITH [name IN $names | name.storage + ' ' + name.token] AS replaced
OPTIONAL MATCH (old:KgName) WHERE old.storage + ' ' + old.token IN replaced
DETACH DELETE old
WITH count(*) AS deleted
UNWIND [name IN $names WHERE name._sources <> []] AS name
CREATE (new:KgName)
SET new = name
