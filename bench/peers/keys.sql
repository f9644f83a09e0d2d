COPY (
    SELECT account, count(*) AS payments, sum(cents) AS cents
    FROM read_csv('payments.csv', header = true, auto_detect = false, columns = {'account': 'VARCHAR', 'cents': 'BIGINT'})
    GROUP BY ALL
) TO '/dev/stdout' (FORMAT csv, HEADER true);
