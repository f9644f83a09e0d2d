-- Totals for a million accounts.
CREATE STREAM payments (account TEXT, cents BIGINT) WITH (path = 'payments.csv');

SELECT account, COUNT(*) AS payments, SUM(cents) AS cents FROM payments GROUP BY account;
