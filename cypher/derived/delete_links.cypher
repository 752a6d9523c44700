// Deletes the links of some derived types, in bounded transactions.
MATCH ()-[link:<<tokens>>]->()
CALL (link) { DELETE link } IN TRANSACTIONS OF 50000 ROWS
