-- The spread of prices and sizes for each kind of tick. Seven rows in ten have one key.
CREATE STREAM trades (ts TEXT, symbol TEXT, kind TEXT, price DOUBLE, volume DOUBLE) WITH (path = 'trades.csv');

SELECT kind, COUNT(DISTINCT symbol) AS symbols, AVG(price) AS price, STDDEV(price) AS price_spread,
    AVG(volume) AS volume, STDDEV(volume) AS volume_spread, STDDEV(price * volume) AS value_spread
FROM trades
GROUP BY kind;
