// Takes the lock node's write lock. The transaction is held open and never committed.
MATCH (meta:KgMeta)
SET meta.held = true
