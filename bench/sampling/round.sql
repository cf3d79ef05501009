-- One round of the workload: a few seconds of inserting, indexing, joining, sorting and updating.
CREATE TABLE orders AS
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
SELECT i AS id, i * 7919 % 50021 AS customer, printf('%x', i * 2654435761 % 4294967291) AS code,
       i % 997 / 7.0 AS price
FROM n;
CREATE INDEX by_code ON orders(code);
CREATE TABLE customers(id INTEGER PRIMARY KEY, total REAL);
INSERT INTO customers SELECT customer, sum(price) FROM orders GROUP BY customer;
UPDATE orders SET price = price * 1.1 WHERE code LIKE '%a%b%';
SELECT count(*), count(DISTINCT substr(code, 1, 4))
FROM orders JOIN customers ON customers.id = customer WHERE total > price;
DROP TABLE orders;
DROP TABLE customers;
