-- Three reports, each written by itself, on every host's traffic over the last hour, every half hour.
CREATE STREAM requests (
    ts TIMESTAMP, host TEXT, method TEXT, url TEXT, status INTEGER, bytes BIGINT, agent TEXT,
    WATERMARK FOR ts AS ts
) WITH (path = 'requests.csv');
CREATE STREAM busy (until TIMESTAMP, host TEXT, hits BIGINT) WITH (path = 'busy.csv');
CREATE STREAM greedy (until TIMESTAMP, host TEXT, bytes BIGINT) WITH (path = 'greedy.csv');

INSERT INTO busy SELECT window_end, host, COUNT(*)
    FROM HOP(requests, ts, INTERVAL '30' MINUTE, INTERVAL '1' HOUR) GROUP BY window_end, host HAVING COUNT(*) > 100;
INSERT INTO greedy SELECT window_end, host, SUM(bytes)
    FROM HOP(requests, ts, INTERVAL '30' MINUTE, INTERVAL '1' HOUR) GROUP BY window_end, host HAVING SUM(bytes) > 1000000;
SELECT window_end, host, MAX(bytes) AS largest
    FROM HOP(requests, ts, INTERVAL '30' MINUTE, INTERVAL '1' HOUR) GROUP BY window_end, host HAVING MAX(bytes) > 80000;
