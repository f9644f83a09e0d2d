-- Two timed inputs, which take turns and end at different times.
CREATE STREAM a (ts BIGINT, k TEXT, n BIGINT, v DOUBLE, WATERMARK FOR ts AS ts - 3) WITH (path = 'events.csv');
CREATE STREAM b (ts BIGINT, k TEXT, n BIGINT, v DOUBLE, WATERMARK FOR ts AS ts - 1) WITH (path = 'others.csv');
CREATE STREAM pairs (at BIGINT, other BIGINT) WITH (path = 'out_pairs.csv');

INSERT INTO pairs SELECT a.ts, b.ts FROM a FULL JOIN b ON a.k = b.k AND b.ts BETWEEN a.ts - 2 AND a.ts + 2;
