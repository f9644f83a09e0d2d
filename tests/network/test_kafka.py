"""Kafka, against librdkafka's mock cluster."""

import json
import random
from collections import Counter
from ctypes import c_size_t

from kafka_mock import PRODUCE_REQUEST, TOPIC_FORBIDDEN, UNKNOWN_TOPIC, KafkaMock
from rig import LOOPBACK, NATIVE, REFERENCE, Job, Rig, numbers

TO_END = "scan.bounded.mode=latest-offset"
WINDOWS = ("CREATE STREAM s (ts BIGINT, WATERMARK FOR ts AS ts - 2) WITH (format = 'csv'{});"
           "SELECT window_start, COUNT(*) AS n FROM TUMBLE(s, ts, 10) GROUP BY 1")


class Kafka(Rig):
    def setUp(self) -> None:
        super().setUp()
        self.kafka = KafkaMock()
        self.addCleanup(self.kafka.close)

    def windows(self, address: str, *options: str, more: str = "") -> Job:
        return self.start("sql", WINDOWS.format(more), "-i", f"s={address}", *options)

    def test_rows_go_out_and_come_back(self) -> None:
        address, rows = self.kafka.create("t", 1), numbers(1, 10000)
        self.copy(self.write("rows.csv", rows), "-o", f"{address}?properties.batch.num.messages=1000").finish()
        self.assertEqual(self.kafka.messages("t", 0), rows.split())
        # So small a queue is full after each fetch, which is then started afresh.
        cramped = f"{address}?{TO_END}&properties.queued.min.messages=100"
        self.assertEqual(self.copy(cramped, engine=NATIVE).finish().out, rows)
        flink = ("CREATE STREAM s (n BIGINT) WITH ('connector' = 'kafka', 'topic' = 't', 'properties.client.id' = 'x',"
                 "'properties.bootstrap.servers' = '${BROKERS}', 'scan.startup.mode' = 'specific-offsets',"
                 "'scan.startup.specific-offsets' = 'partition:0,offset:9998', 'scan.bounded.mode' = 'latest-offset');"
                 "SELECT n FROM s")
        self.assertEqual(self.start("sql", flink, *REFERENCE, BROKERS=self.kafka.place).finish().out,
                         "n\n9999\n10000\n")
        self.assertEqual(self.copy(f"{address}?{TO_END}&scan.startup.mode=latest-offset").finish().out, "")

    def test_a_group_goes_on_where_its_last_sound_run_ended(self) -> None:
        address = f"{self.kafka.create('t', 2)}?{TO_END}&properties.group.id=g"
        self.kafka.produce("t", 0, "1", None, "2")
        self.assertEqual(self.copy(address).finish().out, "1\n2\n")
        self.kafka.produce("t", 1, "3", "four")
        self.assertIn("/t, partition 1, offset 1: error:", self.refusal(address))
        self.assertEqual(self.copy(address, "--rejects", "bad").finish().out, "3\n")
        self.assertLessEqual({"partition": 1, "offset": 1}.items(), json.loads(self.read("bad")).items())
        self.assertEqual(self.copy(address).finish().out, "")

    def test_a_row_is_late_only_within_its_own_partition(self) -> None:
        address, chance = self.kafka.create("t", 4), random.Random(1)
        counts, late = Counter[int](), 0
        for partition, (rows, step) in enumerate(((100, 50), (3000, 1), (500, 7))):
            times = [i * step - chance.choice((0, 0, 0, 1, 2, 60)) + 100 for i in range(rows)]
            self.kafka.produce("t", partition, *("\n".join(map(str, times[i:i + 5])) for i in range(0, rows, 5)))
            for i, time in enumerate(times):
                is_late = time // 10 * 10 + 10 <= max(times[:i + 1]) - 2
                late += is_late
                counts[time // 10 * 10] += not is_late
        expected = "window_start,n\n" + "".join(f"{start},{n}\n" for start, n in sorted(counts.items()) if n)
        for plan in (REFERENCE, NATIVE, (*NATIVE, "--batch", "3")):
            job = self.windows(f"{address}?{TO_END}", *plan).finish()
            self.assertEqual(job.out, expected)
            self.assertIn(f"{late} rows late", job.err)

    def test_a_quiet_partition_holds_back_time_but_not_rows(self) -> None:
        for topic, plan in (("a", REFERENCE), ("b", NATIVE)):
            address = self.kafka.create(topic, 2) + "?properties.fetch.wait.max.ms=10"
            both = WINDOWS.format("") + "; SELECT ts FROM s"
            job = self.start("sql", both, "-i", f"s={address}", "-o", f"result={topic}.csv", *plan)
            self.kafka.produce(topic, 0, "1", "100")
            job.await_out("100\n")
            self.kafka.produce(topic, 1, "2", "3", "50")
            job.await_that(lambda: "0,3\n" in self.read(f"{topic}.csv"), "the first window")
            self.kafka.produce(topic, 1, "4", "51")
            job.await_out("51\n")
            self.assertIn("1 row late", job.interrupt().err)
            self.assertEqual(self.read(f"{topic}.csv"), "window_start,n\n0,3\n50,2\n100,1\n")

    def test_idle_timeout_lets_windows_close(self) -> None:
        address = self.kafka.create("t", 2) + "?properties.fetch.wait.max.ms=10"
        self.kafka.produce("t", 0, "1", "2", "1000000")
        job = self.windows(address, *REFERENCE, more=", idle_timeout = '50ms'")
        job.await_out("0,2\n")
        self.assertEqual(job.interrupt().out, "window_start,n\n0,2\n1000000,1\n")

    def test_a_job_outlives_its_broker(self) -> None:
        quick = "?properties.reconnect.backoff.max.ms=100&properties.fetch.wait.max.ms=10"
        reading = self.copy(self.kafka.create("a", 1) + quick)
        writing = self.copy("-", "-o", self.kafka.create("b", 1) + quick.split("&")[0])
        self.kafka.produce("a", 0, "1")
        writing.give("1\n")
        reading.await_out("1\n")
        writing.await_that(lambda: self.kafka.messages("b", 0), "the first row")
        self.kafka.order("broker_set_down", 1)
        writing.give("2\n")
        writing.end_input()
        for job in (reading, writing):
            job.await_err("lost kafka://")
        self.kafka.order("broker_set_up", 1)
        self.kafka.produce("a", 0, "2")
        reading.await_out("2\n")
        writing.finish()
        self.assertEqual(list(dict.fromkeys(self.kafka.messages("b", 0))), ["1", "2"])
        self.kafka.order("broker_set_down", 1)
        self.assertEqual(reading.interrupt().out, "1\n2\n")

    def test_refusals_are_errors(self) -> None:
        address, nobody = self.kafka.create("t", 1), f"{LOOPBACK}:{self.port()}"
        self.kafka.order("topic_set_error", "absent", UNKNOWN_TOPIC)
        for faulty, complaint in (
            (f"kafka://{nobody}/t", "Connection refused"),
            (f"kafka://{self.kafka.place}/absent", "there is no such topic"),
            (f"kafka://{self.kafka.place}", "kafka://HOST:PORT/TOPIC"),
            (f"{address}?properties.no.such=1", "No such configuration property"),
            (f"{address}?scan.startup.mode=group-offsets", "needs properties.group.id"),
            (f"{address}?scan.startup.mode=specific-offsets&scan.startup.specific-offsets=partition:0,offset:5",
             "offset 5 of partition 0 lies beyond its end at 0"),
        ):
            self.assertIn(complaint, self.refusal(faulty))
        self.assertNotIn(nobody, self.refusal("kafka://${BROKERS}/t", BROKERS=nobody))
        # The mock has no SASL, so this shows only that the settings reach the library.
        said = self.refusal(f"kafka://me:tuna@{self.kafka.place}/t?properties.security.protocol=SASL_PLAINTEXT"
                            "&properties.sasl.mechanism=PLAIN")
        self.assertIn("SASL", said)
        self.assertNotIn("tuna", said)
        self.kafka.order("push_request_errors", PRODUCE_REQUEST, c_size_t(1), TOPIC_FORBIDDEN)
        self.assertIn("Topic authorization failed", self.refusal(self.write("rows.csv", "1\n"), "-o", address))

    def test_a_checkpoint_keeps_offsets_and_watermarks_and_refuses_what_has_expired(self) -> None:
        address = self.kafka.create("t", 2) + "?properties.fetch.wait.max.ms=10"
        options = ("-o", "out.csv", "--checkpoint", "saved", *NATIVE)
        self.kafka.produce("t", 0, "1", "100")
        self.kafka.produce("t", 1, "2", "25")
        job = self.windows(address, *options, "--checkpoint-every", "10ms")
        job.await_that(lambda: "0,2\n" in self.read("out.csv"), "the first window")
        job.kill()
        self.windows(f"{address}&{TO_END}", *options, "--suspend").finish()
        self.kafka.produce("t", 1, "101", "200")
        self.kafka.produce("t", 0, "150")
        self.windows(f"{address}&{TO_END}", *options, "--suspend").finish()
        saved = self.read("out.csv")
        self.assertEqual(saved, "window_start,n\n0,2\n20,1\n100,2\n")
        self.kafka.produce("t", 1, *["x" * 500000] * 12)
        self.assertRegex(self.windows(address, *options).finish(1).err,
                         r"offset 4 of partition 1 has expired: it now begins at \d+, \d+ later")
        self.assertIn("was reading another topic", self.windows(self.kafka.create("u", 2), *options).finish(1).err)
        self.assertEqual(self.read("out.csv"), saved)
