-- Orders that were shipped within a minute.
CREATE STREAM orders (second BIGINT, id BIGINT, cents BIGINT, WATERMARK FOR second AS second)
    WITH (path = 'orders.csv');
CREATE STREAM shipments (second BIGINT, id BIGINT, depot TEXT, WATERMARK FOR second AS second)
    WITH (path = 'shipments.csv');

SELECT o.id, depot, cents, s.second - o.second AS delay
FROM orders AS o JOIN shipments AS s ON o.id = s.id AND s.second BETWEEN o.second AND o.second + 60;
