-- Linear Road: tolls, accident alerts, balances and daily spending. README.md gives the rules.
CREATE STREAM reports (
    type INTEGER NOT NULL, time BIGINT NOT NULL, vid INTEGER NOT NULL, speed INTEGER NOT NULL, xway INTEGER NOT NULL,
    lane INTEGER NOT NULL, dir INTEGER NOT NULL, seg INTEGER NOT NULL, pos INTEGER NOT NULL, qid INTEGER NOT NULL,
    first_seg INTEGER, last_seg INTEGER, weekday INTEGER, minute_of_day INTEGER, day INTEGER NOT NULL,
    WATERMARK FOR time AS time
) WITH (path = 'reports.csv');
CREATE TABLE history (vid INTEGER NOT NULL, day INTEGER NOT NULL, xway INTEGER NOT NULL, toll INTEGER NOT NULL)
    WITH (path = 'history.csv');

CREATE STREAM tolls (time BIGINT, vid INTEGER, lav BIGINT, toll BIGINT) WITH (path = 'tolls.csv');
CREATE STREAM alerts (time BIGINT, vid INTEGER, xway INTEGER, dir INTEGER, seg INTEGER) WITH (path = 'alerts.csv');
CREATE STREAM balances (time BIGINT, qid INTEGER, balance BIGINT) WITH (path = 'balances.csv');
CREATE STREAM spending (time BIGINT, qid INTEGER, toll INTEGER) WITH (path = 'spending.csv');

CREATE VIEW positions AS SELECT time, vid, speed, xway, lane, dir, seg, pos FROM reports WHERE type = 0;

-- These three speak as each minute ends, so through [RANGE 1 MINUTE] they describe the road for the next.
CREATE VIEW volumes AS
    SELECT window_end, xway, dir, seg, COUNT(DISTINCT vid) AS cars
    FROM TUMBLE(positions, time, INTERVAL '1' MINUTE)
    GROUP BY window_end, xway, dir, seg;

CREATE VIEW speeds AS
    SELECT window_end, xway, dir, seg, CAST(ROUND(AVG(speed)) AS BIGINT) AS lav
    FROM HOP(positions, time, INTERVAL '1' MINUTE, INTERVAL '5' MINUTE)
    GROUP BY window_end, xway, dir, seg;

CREATE VIEW stopped AS
    SELECT window_end, xway, dir, MIN(seg) AS seg, MIN(lane) AS lane, MIN(pos) AS pos
    FROM HOP(positions, time, INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)
    WHERE lane BETWEEN 1 AND 3
    GROUP BY window_end, xway, dir, vid
    HAVING COUNT(*) = 4 AND MIN(pos) = MAX(pos) AND MIN(lane) = MAX(lane);

CREATE VIEW accidents AS
    SELECT xway, dir, seg FROM stopped [RANGE 1 MINUTE] GROUP BY xway, dir, seg, lane, pos HAVING COUNT(*) >= 2;

-- The segments that lead up to an accident, each with the distance to the nearest.
CREATE VIEW zones AS
    SELECT xway, dir, seg - (1 - 2 * dir) * miles AS seg, MIN(miles) AS miles
    FROM accidents, (VALUES (0), (1), (2), (3), (4)) AS reach (miles)
    GROUP BY 1, 2, 3;

-- A car's report from the same segment cancels against its last one, which leaves the window at that instant.
CREATE VIEW crossings AS SELECT ISTREAM(vid, xway, dir, seg) FROM positions [RANGE 30 SECONDS];

CREATE VIEW quotes AS
    SELECT RSTREAM(vid, xway, dir, seg, lane, miles, COALESCE(lav, 0) AS lav,
                   CASE WHEN cars > 50 AND lav < 40 AND miles IS NULL THEN 2 * (cars - 50) * (cars - 50) ELSE 0 END AS toll)
    FROM crossings [NOW]
    JOIN positions [NOW] USING (vid, xway, dir, seg)
    LEFT JOIN volumes [RANGE 1 MINUTE] USING (xway, dir, seg)
    LEFT JOIN speeds [RANGE 1 MINUTE] USING (xway, dir, seg)
    LEFT JOIN zones USING (xway, dir, seg);

INSERT INTO tolls SELECT time, vid, lav, toll FROM quotes WHERE lane <> 4;

INSERT INTO alerts SELECT time, vid, xway, dir, seg + (1 - 2 * dir) * miles FROM quotes WHERE lane <> 4 AND miles IS NOT NULL;

-- On crossing into a segment a car pays what it was quoted for the one before, unless it has just joined the road.
CREATE VIEW accounts AS
    SELECT vid, SUM(owed) AS balance
    FROM (SELECT vid, lane, LAG(toll) OVER (PARTITION BY vid ORDER BY time) AS owed FROM quotes)
    WHERE lane <> 0 AND owed > 0
    GROUP BY vid;

INSERT INTO balances
    SELECT RSTREAM(qid, COALESCE(balance, 0)) FROM reports [NOW] LEFT JOIN accounts USING (vid) WHERE type = 2;

INSERT INTO spending
    SELECT time, qid, COALESCE(toll, 0) FROM reports LEFT JOIN history USING (vid, day, xway) WHERE type = 3;
