"""Several ranks give what one process gives: on this machine, and on hosts made of network namespaces."""

import json
import os
import random
import signal
import unittest
from pathlib import Path
from typing import Any

import namespaces
from rig import Job, Rig, await_that

# Its state divides by key, and it prints as it goes.
RUNNING_SUMS = """[Application]
Sums
[Program]
stream Rows(key:String, n:Long) := Source() ["file:///rows.csv", nodelays, csvformat{rate}] {{}}
stream Sums(key:String, total:Long) := Aggregate(Rows <count(5), count(1), perGroup>) [key] {{Any(key), Sum(n)}}
Nil := Sink(Sums) ["file:///sums.csv", nodelays, csvformat] {{}}
"""
EXCHANGE = ("--variant", "3SCSV_3AG_3SI")
JOIN = """[Application]
Pairs
[Nodepools]
nodepool hosts[3] := ()
[Program]
stream Left(key:String, n:Long) := Source() ["file:///rows.csv", nodelays, csvformat] {} -> node(hosts, 0)
stream Right(key:String, n:Long) := Source() ["file:///others.csv", nodelays, csvformat] {} -> node(hosts, 1)
stream Both(key:String, a:Long, b:Long) := Join(Left <count(9)>; Right <count(9)>) [{key} = {key}]
    {$1.key, $1.n, $2.n} -> node(hosts, 2)
Nil := Sink(Both) ["file:////dev/stdout", nodelays, csvformat] {}
"""
LOOKUP = """CREATE TABLE names (key TEXT, name TEXT) WITH (path = 'names.csv');
CREATE STREAM lines (line TEXT) WITH (path = 'rows.csv', format = 'lines');
SELECT name, COUNT(*), SUM(1000 / CAST(SPLIT_PART(line, ',', 2) AS BIGINT))
FROM lines JOIN names ON SPLIT_PART(line, ',', 1) = key GROUP BY name"""
ROWS = 60_000
SMALL_BLOCKS = ("--block-bytes", "33000")


def rows(seed: int, count: int = ROWS) -> str:
    chance = random.Random(seed)
    return "".join(f"key{chance.randrange(50)},{chance.randrange(1, 10**9)}\n" for _ in range(count))


class Cluster(Rig):
    def setUp(self) -> None:
        super().setUp()
        self.write("rows.csv", rows(1))
        self.write("others.csv", rows(2))
        self.write("names.csv", "".join(f"key{number},name{number % 7}\n" for number in range(50)))
        self.write("sums.dps", RUNNING_SUMS.format(rate=""))
        self.write("slow.dps", RUNNING_SUMS.format(rate=f", throttledRate={ROWS // 3}"))
        self.write("join.dps", JOIN)
        self.write("lookup.sql", LOOKUP)

    def alone(self, *arguments: str, status: int = 0) -> Job:
        return self.start("run", *arguments, "--engine", "reference").finish(status)

    def statistics(self) -> Any:
        return json.loads(self.read("stats.json"))

    def ranks_of(self, name: str, kind: str) -> set[int]:
        return {each["rank"] for each in self.statistics()["operators"]
                if each["name"].startswith(name) and each["kind"] == kind and each["rows"] > 0}

    def assert_same(self, text: str, expected: str) -> None:
        self.assertGreater(len(expected), 0)
        self.assertTrue(text == expected, f"{len(text)} bytes differ from the {len(expected)} expected")


def ranks_under(job: Job) -> list[int]:
    """The gateway, which has an argument, is not one."""
    found, parents = [], [str(job.process.pid)]
    while parents:
        for children in Path("/proc", parents.pop()).glob("task/*/children"):
            parents += children.read_text().split()
            found += [int(child) for child in children.read_text().split()
                      if Path("/proc", child, "cmdline").read_bytes().endswith(b"hirundo-worker\0")]
    return sorted(found)


def is_gone(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


class OneMachine(Cluster):
    def test_keys_are_exchanged(self) -> None:
        job = self.start("run", "sums.dps", "-o", "-", "--ranks", "3", *EXCHANGE, *SMALL_BLOCKS,
                         "--stats", "stats.json")
        self.assert_same(job.finish().out, self.alone("sums.dps", "-o", "-").out)
        self.assertEqual(self.ranks_of("Sums", "aggregate"), {0, 1, 2})
        self.assertEqual(sum(rank["rows_read"] for rank in self.statistics()["ranks"]), ROWS)

    def test_a_join_is_cut_from_its_inputs_as_a_pool_says(self) -> None:
        job = self.start("run", "join.dps", "--ranks", "3", *SMALL_BLOCKS, "--stats", "stats.json")
        self.assert_same(job.finish().out, self.alone("join.dps").out)
        self.assertEqual([self.ranks_of("Left", "source"), self.ranks_of("Right", "source"),
                          self.ranks_of("Both", "join")], [{0}, {1}, {2}])

    def test_ranks_read_a_file_themselves_and_a_failure_has_its_line(self) -> None:
        options = ("--ranks", "2", *SMALL_BLOCKS, "--stats", "stats.json")
        self.assert_same(self.start("run", "lookup.sql", *options).finish().out, self.alone("lookup.sql").out)
        self.assertLess(self.statistics()["bytes_sent"], len(self.read("rows.csv")) / 3)
        self.assertEqual(self.ranks_of("lines", "source"), {0, 1})
        self.write("rows.csv", rows(1) + "key1,0\n" + rows(2))
        failure = self.start("run", "lookup.sql", *options).finish(1).err
        self.assertIn(f"rows.csv:{ROWS + 1}", failure)
        self.assertEqual(failure, self.alone("lookup.sql", status=1).err)

    def test_a_killed_rank_is_relaunched_and_a_pipe_gets_each_row_once(self) -> None:
        job = self.start("run", "slow.dps", "-o", "-", "--ranks", "2", *EXCHANGE, "--checkpoint", "saved",
                         "--checkpoint-every", "200ms")
        job.await_that(lambda: len(job.out) > 200_000, "some rows")
        os.kill(ranks_under(job)[1], signal.SIGKILL)
        self.assert_same(job.finish().out, self.alone("sums.dps", "-o", "-").out)
        self.assertRegex(job.err, "lost rank 1 on this machine: .*going on from the latest checkpoint with 2 ranks")

    def test_a_pipe_is_not_read_twice_and_ranks_die_with_the_launcher(self) -> None:
        job = self.copy("-", "--ranks", "2", "--checkpoint", "saved", engine=())
        job.give("1\n")
        job.await_out("1\n")
        os.kill(ranks_under(job)[0], signal.SIGKILL)
        job.await_err("since the latest checkpoint cannot be read again")
        job.finish(1)
        job = self.copy("-", "--ranks", "2", engine=())
        job.give("1\n")
        job.await_out("1\n")
        ranks = ranks_under(job)
        self.assertEqual(len(ranks), 2)
        job.kill()
        await_that(lambda: all(map(is_gone, ranks)), lambda: "the ranks to end")

    def test_tuning_ranks_verified_plans_and_a_run_remembers(self) -> None:
        state = {"XDG_STATE_HOME": str(self.folder / "state")}
        result = json.loads(self.start("tune", "sums.dps", "--ranks", "2", "--budget", "1s", "--depth", "2",
                                       "--top", "2", "--json", **state).finish().out)
        self.assertTrue(result["ranking"] and all(plan["verified"] for plan in result["ranking"]))
        self.assertRegex(result["machine"], "^localhost: .* GiB; localhost: .* GiB$")
        self.assertIn("remembered", self.start("run", "sums.dps", "--ranks", "2", **state).finish().err)
        self.assertNotIn("remembered", self.start("run", "sums.dps", **state).finish().err)


@unittest.skipIf(namespaces.obstacle(), str(namespaces.obstacle()))
class Hosts(Cluster):
    def setUp(self) -> None:
        super().setUp()
        self.network = self.enterContext(namespaces.network_of(3, self.folder))

    def spread(self, *arguments: str, **environment: str) -> Job:
        job = Job(self.folder, ("run", *arguments, "--hosts", ",".join(self.network.hosts)),
                  self.network.environment | environment, tuple(self.network.entrance))
        self.addCleanup(job.kill)
        return job

    def await_no_processes(self) -> None:
        await_that(lambda: not self.network.all_processes(), lambda: f"{self.network.all_processes()} to end")

    def test_a_host_that_lacks_a_file_and_a_compiler_is_sent_both(self) -> None:
        (self.folder / "data").mkdir()
        self.write("data/rows.csv", rows(3))
        worker = self.folder / "worker"
        real = Path(os.environ["HIRUNDO"]).with_name("hirundo-worker")
        worker.write_text(f'#!/bin/sh\nHIRUNDO_CC=/nonexistent exec "{real}" "$@"\n')
        worker.chmod(0o755)
        arguments = ("lookup.sql", "-i", "lines=data/rows.csv")
        job = self.spread(*arguments, *SMALL_BLOCKS, "--stats", "stats.json", HIDDEN=str(self.folder / "data"),
                          HIRUNDO_WORKER=str(worker))
        self.assert_same(job.finish().out, self.alone(*arguments).out)
        self.assertEqual(self.ranks_of("lines", "source"), {0, 1, 2})
        size, blind = len(self.read("data/rows.csv")), self.statistics()["ranks"][2]
        self.assertGreater(self.statistics()["bytes_sent"], size * blind["rows_read"] / ROWS)
        self.assertLess(self.statistics()["bytes_sent"], size)

    def test_a_join_is_cut_from_its_inputs(self) -> None:
        self.assert_same(self.spread("join.dps", "--stats", "stats.json").finish().out, self.alone("join.dps").out)
        self.assertEqual([rank["host"] for rank in self.statistics()["ranks"]], self.network.hosts)
        self.assertEqual(self.ranks_of("Both", "join"), {2})

    def test_an_exchange_of_keys_goes_on_without_a_host_that_is_cut_off(self) -> None:
        job = self.spread("slow.dps", *EXCHANGE, "--checkpoint", "saved", "--checkpoint-every", "200ms")
        job.await_that(lambda: len(self.read("sums.csv")) > 200_000, "some rows")
        self.network.cut(self.network.hosts[1])
        job.finish()
        self.assertRegex(job.err, f"lost rank 1 on {self.network.hosts[1]}: .* with 2 ranks")
        self.assert_same(self.read("sums.csv"), self.alone("sums.dps", "-o", "-").out)
        self.await_no_processes()

    def test_without_checkpoints_a_lost_host_is_named(self) -> None:
        job = self.spread("slow.dps", *EXCHANGE)
        job.await_that(lambda: self.read("sums.csv"), "some rows")
        self.network.kill_rank(self.network.hosts[2])
        self.assertIn(f"error: lost rank 2 on {self.network.hosts[2]}: its process ended", job.finish(1).err)
        self.await_no_processes()
