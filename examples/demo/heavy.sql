-- Something for sqlite3 to do: it fills, indexes and groups a table.
CREATE TABLE orders AS
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1000000)
SELECT i AS id, 'customer ' || (i * 7919 % 50000) AS customer, i % 997 AS amount FROM n;
CREATE INDEX by_customer ON orders (customer);
CREATE TABLE totals AS SELECT customer, sum(amount) AS total FROM orders GROUP BY customer;
