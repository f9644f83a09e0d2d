-- The requests in which a person, and not a crawler, went far down a list of results.
CREATE STREAM requests (ts TIMESTAMP, host TEXT, method TEXT, url TEXT, status INTEGER, bytes BIGINT, agent TEXT)
    WITH (path = 'requests.csv');

SELECT ts, host, url FROM requests
    WHERE REGEXP_MATCHES(agent, '(?i)(firefox|chrome|safari|mobile)/[0-9]') AND REGEXP_MATCHES(url, 'page=[23][0-9]$');
