COPY (
    SELECT o.id, depot, cents, s.second - o.second AS delay
    FROM read_csv('orders.csv', header = true, auto_detect = false, columns = {
        'second': 'BIGINT', 'id': 'BIGINT', 'cents': 'BIGINT'}) AS o
    JOIN read_csv('shipments.csv', header = true, auto_detect = false, columns = {
        'second': 'BIGINT', 'id': 'BIGINT', 'depot': 'VARCHAR'}) AS s
    ON o.id = s.id AND s.second BETWEEN o.second AND o.second + 60
) TO '/dev/stdout' (FORMAT csv, HEADER true);
