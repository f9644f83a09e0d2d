"""The benchmark workloads in Polars: polars_peer.py WORKLOAD, run in the data folder."""

import sys

import polars as pl  # type: ignore

MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()


def trades() -> pl.LazyFrame:
    schema = {"ts": pl.String, "symbol": pl.String, "kind": pl.String, "price": pl.Float64, "volume": pl.Int64}
    return pl.scan_csv("trades.csv", schema=schema).filter(pl.col("kind") == "trade")


def lines(path: str) -> pl.LazyFrame:
    return pl.scan_csv(path, has_header=False, separator="\t", quote_char=None, schema={"line": pl.String})


def window_start(size: str) -> pl.Expr:
    return pl.col("ts").str.to_datetime("%Y-%m-%d %H:%M:%S%.3f").dt.truncate(size).alias("window_start")


def candles() -> pl.LazyFrame:
    price, volume = pl.col("price"), pl.col("volume")
    return trades().group_by(window_start("1m"), "symbol").agg(low=price.min(), high=price.max(), volume=volume.sum())


def campaigns() -> pl.LazyFrame:
    schema = {"ad_id": pl.Int64, "event_type": pl.String, "ts": pl.String}
    views = pl.scan_ndjson("events.jsonl", schema=schema).filter(pl.col("event_type") == "view")
    return views.join(pl.scan_csv("ads.csv"), on="ad_id").group_by(window_start("10s"), "campaign").len()


def hashtags() -> pl.LazyFrame:
    words = lines("posts.txt").select(tag=pl.col("line").str.split(" ")).explode("tag", empty_as_null=False)
    return words.filter(pl.col("tag").str.starts_with("#")).group_by("tag").len()


def weblog() -> pl.LazyFrame:
    pattern = r'^(?<host>[^ ]+) [^ ]+ [^ ]+ \[[^\]]+\] "[^"]*" (?<status>[0-9]+) (?<size>[0-9]+)'
    fields = lines("access.log").select(pl.col("line").str.extract_groups(pattern)).unnest("line")
    return fields.filter(pl.col("status") == "200").group_by("host").agg(pl.col("size").cast(pl.Int64).sum())


def vwap() -> pl.LazyFrame:
    price, volume, last4 = pl.col("price"), pl.col("volume"), {"window_size": 4, "min_samples": 4}
    return trades().select(
        "symbol",
        low=price.rolling_min(**last4).over("symbol"),
        high=price.rolling_max(**last4).over("symbol"),
        vwap=((price * volume).rolling_sum(**last4) / volume.rolling_sum(**last4)).over("symbol"),
    ).drop_nulls()


def dates() -> pl.LazyFrame:
    line = pl.col("line").str
    month = line.slice(5, 2).replace_strict({f"{i + 1:02}": name for i, name in enumerate(MONTHS)})
    return lines("stamps.txt").filter(line.contains("^[0-9]{4}-[0-9]{2}-[0-9]{2} ")).select(
        day=pl.concat_str(line.slice(8, 2), month, line.slice(0, 4), separator="-"),
        clock=line.slice(11, 8).str.replace_all("00", "22", literal=True),
    )


def quoted() -> pl.LazyFrame:
    reviews = pl.scan_csv("reviews.csv").filter(pl.col("comment").str.contains("ab", literal=True))
    return reviews.group_by("maker").agg(pl.len(), pl.col("stars").sum())


def keys() -> pl.LazyFrame:
    return pl.scan_csv("payments.csv").group_by("account").agg(pl.len(), pl.col("cents").sum())


def join() -> pl.LazyFrame:
    pairs = pl.scan_csv("orders.csv").join(pl.scan_csv("shipments.csv"), on="id")
    delay = pl.col("second_right") - pl.col("second")
    return pairs.filter(delay.is_between(0, 60)).select("id", "depot", "cents", delay=delay)


WORKLOADS = {"candles": candles, "campaigns": campaigns, "hashtags": hashtags, "vwap": vwap, "dates": dates,
             "weblog": weblog, "quoted": quoted, "keys": keys, "join": join}
WORKLOADS[sys.argv[1]]().sink_csv(sys.stdout.buffer, include_header=False)
