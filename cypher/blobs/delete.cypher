// Deletes a few chunks of an owner's blobs: of the named one, or of all when $name is null.
// params:  $owner, $name
// returns: deleted
MATCH (chunk:KgBlob {owner: $owner})
WHERE $name IS NULL OR chunk.blob = $name
WITH chunk LIMIT 16
DELETE chunk
RETURN count(*) AS deleted
