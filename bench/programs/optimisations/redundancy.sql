-- Three reports on crawlers, each written by itself, over one log.
CREATE STREAM requests (ts TIMESTAMP, host TEXT, method TEXT, url TEXT, status INTEGER, bytes BIGINT, agent TEXT)
    WITH (path = 'requests.csv');
CREATE STREAM by_status (status INTEGER, hits BIGINT) WITH (path = 'by_status.csv');
CREATE STREAM by_agent (agent TEXT, bytes BIGINT) WITH (path = 'by_agent.csv');

INSERT INTO by_status SELECT status, COUNT(*) FROM requests
    WHERE REGEXP_MATCHES(agent, '(?i)(bot|crawler|spider)/[0-9]') GROUP BY status;
INSERT INTO by_agent SELECT agent, SUM(bytes) FROM requests
    WHERE REGEXP_MATCHES(agent, '(?i)(bot|crawler|spider)/[0-9]') GROUP BY agent;
SELECT host, COUNT(*) AS hits FROM requests
    WHERE REGEXP_MATCHES(agent, '(?i)(bot|crawler|spider)/[0-9]') GROUP BY host ORDER BY hits DESC, host LIMIT 10;
