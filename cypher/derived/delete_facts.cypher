// Deletes the fact nodes of some derived labels, in bounded transactions.
MATCH (fact:<<tokens>>)
CALL (fact) { DETACH DELETE fact } IN TRANSACTIONS OF 10000 ROWS
