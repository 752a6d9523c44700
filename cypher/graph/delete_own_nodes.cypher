// Deletes our own nodes of some labels, in bounded transactions.
MATCH (node:<<labels>>)
CALL (node) { DETACH DELETE node } IN TRANSACTIONS OF 20000 ROWS
