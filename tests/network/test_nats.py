"""NATS JetStream, against a real server."""

import json
import socket
import subprocess
import time

from nats_server import NatsServer
from rig import LOOPBACK, NATIVE, PATIENCE, REFERENCE, Rig, await_that, numbers

TO_END = "scan.bounded.mode=latest-offset"


class Nats(Rig):
    def server(self, *options: str) -> NatsServer:
        server = NatsServer(self.folder, self.port(), *options)
        self.addCleanup(server.kill)
        return server

    def test_rows_go_out_and_come_back(self) -> None:
        server = self.server()
        address, rows = f"nats://{server.place}/a", numbers(1, 10000)
        self.assertIn("no stream holds this subject", self.refusal("-", "-o", address))
        self.copy(self.write("rows.csv", rows), "-o", f"{address}?stream=A").finish()
        self.assertEqual(server.count("A"), 10000)
        for engine in (REFERENCE, NATIVE):
            self.assertEqual(self.copy(f"{address}?{TO_END}", engine=engine).finish().out, rows)
        self.assertEqual(self.copy(f"{address}?{TO_END}&scan.startup.mode=latest-offset").finish().out, "")

    def test_every_language_reads_and_writes(self) -> None:
        server = self.server()
        server.create("IN", "in")
        server.create("OUT", "out")
        server.ask("in", "AB", "CD")
        source, target = f"nats://{server.place}/in?{TO_END}", f"nats://{server.place}/out"
        self.start("sql", f"SELECT line, 'x' || chr(10) || 'y' AS more FROM read_lines('{source}') LIMIT 1",
                   "-o", target, *REFERENCE).finish()
        spade = (f'[Application]\nCopy\n[Program]\nstream S(s:String) := Source()["{source}", lineFormat]{{}}\n'
                 f'Nil := Sink(S)["{target}?format=jsonl"]{{}}\n')
        self.start("run", self.write("p.dps", spade), *REFERENCE).finish()
        self.start("run", self.write("p.szl", "emit stdout <- lowercase(string(input));\n"), source, "-o", target,
                   *REFERENCE).finish()
        streamit = ('void->void pipeline Main { add FileReader<int>("in"); add Show(); }\n'
                    'int->void filter Show { work pop 1 { print(pop()); print(" "); } }\n')
        server.create("RAW", "raw")
        server.ask("raw", "\1\0\0\0\2\0\0\0", "\3\0\0\0")
        self.start("run", self.write("p.str", streamit), "-i", f"nats://{server.place}/raw?{TO_END}", "-o", target,
                   "--batch", "1", *REFERENCE).finish()
        self.assertEqual(server.messages("OUT"), ['AB,"x\ny"', '{"s":"AB"}', '{"s":"CD"}', "ab", "cd", "1 2 3 "])

    def test_messages_have_their_own_bounds_and_bad_rows_name_their_sequence(self) -> None:
        server = self.server()
        server.create("A", "a.>")
        server.ask("a.csv", "n\n1", "n\n2\n3\n", "", '"4', "5", "six")
        server.ask("a.json", ' {\n  "n": 7\n}', '{"n": 8}\n{"n": 9}')
        address = f"nats://{server.place}/a.csv"
        for engine in (REFERENCE, NATIVE):
            job = self.copy(f"{address}?{TO_END}", "--rejects", "bad", engine=engine).finish()
            self.assertEqual(job.out, "1\n2\n3\n\n5\n")
            self.assertEqual([json.loads(line)["sequence"] for line in self.read("bad").splitlines()], [4, 6])
        self.assertIn(f"{address}, sequence 4: error:", self.refusal(f"{address}?{TO_END}"))
        inferring = self.start("sql", f"SELECT SUM(n) AS n FROM 'nats://{server.place}/a.json?{TO_END}'", *REFERENCE)
        self.assertEqual(inferring.finish().out, "n\n24\n")

    def test_a_start_by_time(self) -> None:
        server = self.server()
        server.create("A", "a")
        server.ask("a", "1")
        moment = time.time_ns() // 10**6 + 1
        await_that(lambda: time.time_ns() > moment * 10**6, lambda: "the next millisecond")
        server.ask("a", "2")
        options = f"{TO_END}&scan.startup.mode=timestamp&scan.startup.timestamp-millis={moment}"
        self.assertEqual(self.copy(f"nats://{server.place}/a?{options}").finish().out, "2\n")

    def test_a_job_outlives_its_server(self) -> None:
        server = self.server()
        server.create("A", "a")
        server.create("B", "b")
        reading, writing = self.copy(f"nats://{server.place}/a"), self.copy("-", "-o", f"nats://{server.place}/b")
        server.ask("a", "1", "2")
        writing.give("1\n")
        reading.await_out("2\n")
        writing.await_that(lambda: server.count("B") == 1, "the first row")
        server.kill()
        writing.give("2\n")
        for job in (reading, writing):
            job.await_err(f"lost nats://{server.place}")
        server.start()
        server.ask("a", "3")
        reading.await_out("3\n")
        self.assertIn("reached", writing.finish().err)
        self.assertEqual(list(dict.fromkeys(server.messages("B"))), ["1", "2"])
        server.kill()
        self.assertEqual(reading.interrupt().out, "1\n2\n3\n")

    def test_deleted_messages_are_passed_over_and_expired_ones_are_missed_aloud(self) -> None:
        server = self.server()
        server.create("A", "a", max_msgs=3)
        server.ask("a", "1", "2", "3")
        server.ask("$JS.API.STREAM.MSG.DELETE.A", '{"seq": 2}')
        self.assertEqual(self.copy(f"nats://{server.place}/a?{TO_END}").finish().out, "1\n3\n")
        # The input opens before the output, which then holds the run up while the oldest messages go.
        ports = (self.port(), self.port())
        jobs = [self.copy(f"nats://{server.place}/a?scan.startup.mode={mode}", "-o", f"tcp-listen://:{place}")
                for mode, place in zip(("earliest-offset", "latest-offset"), ports)]
        for job, port in zip(jobs, ports):
            job.await_port("tcp", port)
        server.ask("a", "4", "5", "6", "7")
        readers = [self.enterContext(socket.create_connection((LOOPBACK, place), PATIENCE)) for place in ports]
        self.assertEqual(readers[0].recv(2), b"5\n")
        jobs[0].interrupt()
        self.assertIn("sequence 4 has expired", jobs[1].finish(1).err)

    def test_a_refused_row_is_an_error(self) -> None:
        server = self.server()
        server.create("A", "a", max_msgs=1, discard="new")
        self.assertIn("maximum messages exceeded",
                      self.refusal(self.write("rows.csv", "1\n2\n"), "-o", f"nats://{server.place}/a"))

    def test_logins_and_tls_keep_their_secrets(self) -> None:
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-keyout", "key.pem", "-out", "cert.pem", "-subj", f"/CN={LOOPBACK}", "-addext",
                        f"subjectAltName=IP:{LOOPBACK}"], cwd=self.folder, check=True, capture_output=True)
        password = "sw/o@rd&fish"
        server = self.server("-c", self.write("nats.conf", f"""
            authorization {{ user: me, password: "{password}", timeout: {PATIENCE} }}
            tls {{ cert_file: cert.pem, key_file: key.pem, timeout: {PATIENCE} }}
        """))
        rest = f"{server.place}/a?stream=A&properties.tls.ca=cert.pem&{TO_END}"
        self.copy(self.write("rows.csv", "1\n"), "-o", f"nats://me:{password}@{rest}").finish()
        self.assertEqual(self.copy(f"nats://me:${{WORD}}@{rest}", WORD=password).finish().out, "1\n")
        whole = self.start("sql", "CREATE TABLE s (n BIGINT) WITH (path = '${PLACE}'); SELECT n FROM s", *REFERENCE,
                           PLACE=f"nats://me:{password}@{rest}")
        self.assertEqual(whole.finish().out, "n\n1\n")
        described = self.start("sql", f"DESCRIBE 'nats://me:{password}@{rest}'", *REFERENCE).finish().out
        self.assertIn(f"path = 'nats://me:***@{rest}'", described)
        said = self.refusal(f"nats://me:tuna@{rest}")
        self.assertRegex(said, rf"cannot read nats://me:\*\*\*@{server.place}/a: the server refused the login")
        self.assertNotIn("tuna", said)
        self.assertIn("cert", self.refusal(f"nats://me:{password}@{server.place}/a"))

    def test_faulty_addresses_are_refused(self) -> None:
        place = f"{LOOPBACK}:{self.port()}"
        for address, complaint in (
            (f"nats://{place}/a", "no server answers"),
            (f"nats://{place}", "nats://HOST:PORT/SUBJECT"),
            (f"nats://{place}/a?properties.pasword=x", "did you mean properties.password?"),
            (f"nats://{place}/a?scan.startup.mode=group-offsets", "earliest-offset, latest-offset or timestamp"),
            (f"nats://me:***@{place}/a", "a secret was left out"),
        ):
            self.assertIn(complaint, self.refusal(address))

    def test_a_checkpoint_resumes_with_its_header_and_refuses_what_has_expired(self) -> None:
        server = self.server()
        server.create("A", "a", max_msgs=3)
        address = f"nats://{server.place}/a?{TO_END}"
        options = ("-o", "out.csv", "--checkpoint", "saved", "--suspend")
        server.ask("a", "x,n\n0,1", "0,2")
        self.copy(address, *options, engine=NATIVE).finish()
        server.ask("a", "0,3\n0,4")
        self.copy(address, *options, engine=("--threads", "1")).finish()
        self.assertEqual(self.read("out.csv"), numbers(1, 4))
        server.ask("a", "0,5", "0,6", "0,7", "0,8", "0,9")
        self.assertIn("sequence 4 has expired: the stream now begins at 6, 2 later",
                      self.copy(address, *options, engine=NATIVE).finish(1).err)
        server.ask("$JS.API.STREAM.DELETE.A", "")
        server.create("A", "a")
        self.assertIn("deleted and made again", self.copy(address, *options, engine=NATIVE).finish(1).err)
        self.assertEqual(self.read("out.csv"), numbers(1, 4))
