-- Each template that SQL lowers to, with bad and late rows, and two outputs in one file.
CREATE STREAM s (ts BIGINT, k TEXT, n BIGINT, v DOUBLE, WATERMARK FOR ts AS ts - 3) WITH (path = 'events.csv');
CREATE TABLE names (k TEXT, name TEXT) WITH (path = 'names.csv');
CREATE STREAM hops (at BIGINT, name TEXT, total DOUBLE, kinds BIGINT) WITH (path = 'out_hops.csv');
CREATE STREAM sessions (at BIGINT, k TEXT, high BIGINT) WITH (path = 'out_sessions.jsonl');
CREATE STREAM ranges (at BIGINT, k TEXT, low DOUBLE) WITH (path = 'out_ranges.csv');
CREATE STREAM pairs (at BIGINT, later BIGINT) WITH (path = 'out_pairs.csv');
CREATE STREAM running (at BIGINT, total BIGINT) WITH (path = 'out_shared.csv');
CREATE STREAM totals (k TEXT, mean DOUBLE) WITH (path = 'out_shared.csv');
CREATE VIEW named AS SELECT ts, name, n, v FROM s JOIN names ON s.k = names.k;

INSERT INTO hops SELECT window_end, name, SUM(v), COUNT(DISTINCT n) FROM HOP(named, ts, 10, 40) GROUP BY 1, 2;
INSERT INTO sessions SELECT window_end, k, MAX(n) FROM SESSION(s PARTITION BY k, ts, 8) GROUP BY 1, 2;
INSERT INTO ranges ISTREAM(SELECT k, MIN(v) FROM s [RANGE 30] GROUP BY k);
INSERT INTO pairs SELECT a.ts, b.ts FROM s a LEFT JOIN s b ON a.k = b.k AND b.ts BETWEEN a.ts + 1 AND a.ts + 4;
INSERT INTO running SELECT ts, SUM(n) OVER (PARTITION BY k ORDER BY ts ROWS 5 PRECEDING) FROM s;
INSERT INTO totals SELECT k, AVG(v) FROM s GROUP BY k;
