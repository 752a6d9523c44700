// One chunk of a blob, and how many there are. Read-only.
// params:  $owner, $name, $part
// returns: parts, data
MATCH (chunk:KgBlob {owner: $owner, blob: $name, part: $part})
RETURN chunk.parts AS parts, chunk.data AS data
