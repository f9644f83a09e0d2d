-- Reviews that mention a word, for each maker, from CSV with quoted commas, quotes and line ends.
CREATE STREAM reviews (id BIGINT, maker TEXT, stars BIGINT, comment TEXT) WITH (path = 'reviews.csv');

SELECT maker, COUNT(*) AS reviews, SUM(stars) AS stars FROM reviews WHERE comment LIKE '%ab%' GROUP BY maker;
