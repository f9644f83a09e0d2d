-- The requests on which crawlers met a server's error. The cheap test is written last, in the same condition.
CREATE STREAM requests (ts TIMESTAMP, host TEXT, method TEXT, url TEXT, status INTEGER, bytes BIGINT, agent TEXT)
    WITH (path = 'requests.csv');

SELECT host, url FROM requests
    WHERE REGEXP_MATCHES(agent, '(?i)(bot|crawler|spider)/[0-9]') AND REGEXP_MATCHES(url, '/[0-9]+\?.*page=') AND status >= 500;
