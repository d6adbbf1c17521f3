CREATE TABLE customer (id INT PRIMARY KEY, region INT, name VARCHAR) AS
    SELECT x, MOD(x * 7, 23), 'customer ' || x FROM SYSTEM_RANGE(1, 10000);
CREATE TABLE product (id INT PRIMARY KEY, price DECIMAL(8, 2), title VARCHAR) AS
    SELECT x, MOD(x * 31, 997) / 4.0, 'product ' || x FROM SYSTEM_RANGE(1, 1000);
CREATE TABLE sale (id INT PRIMARY KEY, customer INT, product INT, amount INT) AS
    SELECT x, 1 + MOD(x * 7919, 10000), 1 + MOD(x * 104729, 1000), 1 + MOD(x, 5) FROM SYSTEM_RANGE(1, 100000);
CREATE INDEX ON sale (customer);
SELECT region, SUM(amount * price) FROM sale s JOIN customer c ON c.id = s.customer JOIN product p ON p.id = s.product
    GROUP BY region ORDER BY region;
SELECT title, COUNT(DISTINCT name) n FROM sale s JOIN customer c ON c.id = s.customer JOIN product p ON p.id = s.product
    WHERE name LIKE '%7%' GROUP BY title ORDER BY n DESC, title LIMIT 5;
SELECT COUNT(*) FROM sale a JOIN sale b ON a.customer = b.customer AND a.amount <= b.amount;
