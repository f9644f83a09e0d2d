-- Hits and bytes for each route of a web site, with the numbers taken out of its addresses.
CREATE STREAM requests (ts TIMESTAMP, host TEXT, method TEXT, url TEXT, status INTEGER, bytes BIGINT, agent TEXT)
    WITH (path = 'requests.csv');

SELECT REGEXP_REPLACE(url, '[0-9]+|\?.*', '', 'g') AS route, COUNT(*) AS hits, SUM(bytes) AS bytes
    FROM requests GROUP BY route;
