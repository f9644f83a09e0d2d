COPY (
    SELECT maker, count(*) AS reviews, sum(stars) AS stars
    FROM read_csv('reviews.csv', header = true, auto_detect = false, quote = '"', escape = '"', columns = {
        'id': 'BIGINT', 'maker': 'VARCHAR', 'stars': 'BIGINT', 'comment': 'VARCHAR'})
    WHERE comment LIKE '%ab%'
    GROUP BY ALL
) TO '/dev/stdout' (FORMAT csv, HEADER true);
