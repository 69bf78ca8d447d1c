-- SPDX-License-Identifier: GPL-2.0
-- Ordinary work for a database: 600,000 rows are inserted, indexed and grouped.
CREATE TABLE sales (id INTEGER PRIMARY KEY, shop INTEGER, item TEXT);
WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 600000)
INSERT INTO sales SELECT n, n * 7919 % 1000, printf('item %d', n * 104729 % 100003) FROM counter;
CREATE INDEX by_item ON sales (item);
SELECT shop, count(*), max(item) FROM sales GROUP BY shop ORDER BY 3 DESC LIMIT 5;
