// Deletes some of the links that end at drafts.
// params:  $limit
// returns: deleted
MATCH (:KgDraft)<-[link]-()
WITH link LIMIT $limit
DELETE link
RETURN count(*) AS deleted
