"""The benchmark workloads in Polars: polars_peer.py WORKLOAD, run in the data folder."""

import sys

import polars as pl  # type: ignore

MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()


def vwap() -> pl.LazyFrame:
    schema = {"ts": pl.String, "symbol": pl.String, "kind": pl.String, "price": pl.Float64, "volume": pl.Int64}
    price, volume, last4 = pl.col("price"), pl.col("volume"), {"window_size": 4, "min_samples": 4}
    return pl.scan_csv("trades.csv", schema=schema).filter(pl.col("kind") == "trade").select(
        "symbol",
        low=price.rolling_min(**last4).over("symbol"),
        high=price.rolling_max(**last4).over("symbol"),
        vwap=((price * volume).rolling_sum(**last4) / volume.rolling_sum(**last4)).over("symbol"),
    ).drop_nulls()


def dates() -> pl.LazyFrame:
    lines = pl.scan_csv("stamps.txt", has_header=False, separator="\t", quote_char=None, schema={"line": pl.String})
    line = pl.col("line").str
    month = line.slice(5, 2).replace_strict({f"{i + 1:02}": name for i, name in enumerate(MONTHS)})
    return lines.filter(line.contains("^[0-9]{4}-[0-9]{2}-[0-9]{2} ")).select(
        day=pl.concat_str(line.slice(8, 2), month, line.slice(0, 4), separator="-"),
        clock=line.slice(11, 8).str.replace_all("00", "22", literal=True),
    )


{"vwap": vwap, "dates": dates}[sys.argv[1]]().sink_csv(sys.stdout.buffer, include_header=False)
