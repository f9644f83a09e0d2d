-- A continuous web log analyser. On a live log:  hirundo run analyser.cql --follow
CREATE STREAM log (
    line TEXT,
    ts AS STRPTIME(REGEXP_EXTRACT(line, '\[(.*?)\]', 1), '%d/%b/%Y:%H:%M:%S %z'),
    WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH (path = 'access.log', format = 'lines');

CREATE VIEW requests AS
    SELECT ts, SPLIT_PART(line, ' ', 1) AS host, CAST(SPLIT_PART(line, ' ', 9) AS INTEGER) AS status,
           TRY_CAST(SPLIT_PART(line, ' ', 10) AS BIGINT) AS bytes
    FROM log;

-- A host, at the moment when it has asked for a third missing page in five minutes.
CREATE STREAM prowlers (time TIMESTAMP, host TEXT) WITH (path = 'prowlers.csv');
INSERT INTO prowlers
    SELECT ISTREAM(host) FROM requests [RANGE 5 MINUTES] WHERE status = 404 GROUP BY host HAVING COUNT(*) >= 3;

-- What each host has been served. With EMIT CHANGES the totals would print as they change.
SELECT host, COUNT(*) AS hits, SUM(bytes) AS bytes FROM requests WHERE status = 200 GROUP BY host;
