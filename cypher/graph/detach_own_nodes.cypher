// Deletes every link of our own nodes first, since one node may have more than a transaction holds.
MATCH (:<<labels>>)-[link]->()
CALL (link) { DELETE link } IN TRANSACTIONS OF 50000 ROWS
