// Stores one chunk of a blob. Repeating it changes nothing.
// params:  $owner, $name, $part, $parts, $data
MERGE (chunk:KgBlob {owner: $owner, blob: $name, part: $part})
SET chunk.parts = $parts, chunk.data = $data
