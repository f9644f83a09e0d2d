"""TCP and UDP."""

import socket
import struct

from rig import LOOPBACK, NATIVE, PATIENCE, REFERENCE, Job, Rig, numbers, reserve_port


def reset(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def read_to(connection: socket.socket, end: str) -> str:
    connection.settimeout(PATIENCE)
    got = b""
    while not got.endswith(end.encode()):
        more = connection.recv(1 << 16)
        assert more, f"the connection closed after {got[-100:]!r}"
        got += more
    return got.decode()


class Sockets(Rig):
    def client_of(self, job: Job, port: int) -> socket.socket:
        job.await_port("tcp", port)
        return self.enterContext(socket.create_connection((LOOPBACK, port), PATIENCE))

    def server(self) -> tuple[socket.socket, str]:
        listener = self.enterContext(reserve_port())
        listener.listen()
        return listener, f"tcp://{LOOPBACK}:{listener.getsockname()[1]}"

    def accept(self, listener: socket.socket) -> socket.socket:
        return self.enterContext(listener.accept()[0])

    def test_a_listener_outlives_a_probe_and_a_broken_client_and_ends_with_a_sound_one(self) -> None:
        port = self.port()
        job = self.copy(f"tcp-listen://:{port}")
        self.client_of(job, port).close()
        broken = self.client_of(job, port)
        broken.sendall(b"n\n1\n2")
        job.await_out("1\n")
        reset(broken)
        job.await_err("broke within a row, which is dropped")
        with self.client_of(job, port) as client:
            client.sendall(b"n\n3\n4")
        self.assertEqual(job.finish().out, "1\n3\n4\n")

    def test_clients_at_once_have_their_own_headers_formats_and_half_rows(self) -> None:
        for engine, option in ((REFERENCE, "?keep_open=true"), ((*NATIVE, "--follow"), "")):
            port = self.port()
            job = self.copy(f"tcp-listen://:{port}{option}", engine=engine)
            first, second = self.client_of(job, port), self.client_of(job, port)
            first.sendall(b"x,n\n0,1\n0,2")
            job.await_out("1\n")
            second.sendall(b"n,x\n3,0\n")
            job.await_out("3\n")
            first.sendall(b"2\n")
            job.await_out("22\n")
            first.close()
            second.close()
            self.client_of(job, port).sendall(b'{"n": 4}\n{"n": 5')
            job.await_out("4\n")
            self.assertEqual(job.interrupt().out, "1\n3\n22\n4\n")

    def test_a_client_connects_again_after_a_break_and_infers_columns(self) -> None:
        listener, address = self.server()
        job = self.start("sql", f"SELECT a + b AS c FROM '{address}'", *REFERENCE)
        first = self.accept(listener)
        first.sendall(b"a,b\n1,2\n3,")
        job.await_out("3\n")
        reset(first)
        with self.accept(listener) as second:
            second.sendall(b"b,a\n40,2\n")
        self.assertEqual(job.finish().out, "c\n3\n42\n")
        self.assertRegex(job.err, f"lost {address} .*; trying again\n.*reached {address} again")

    def test_keep_open_waits_for_a_server_until_interrupted(self) -> None:
        job = self.copy(f"tcp://{LOOPBACK}:{self.port()}?keep_open=true")
        job.await_err("Connection refused); trying again")
        self.assertEqual(job.interrupt().out, "")

    def test_an_output_gives_a_new_reader_the_header_and_what_the_old_one_missed(self) -> None:
        listener, address = self.server()
        job = self.start("sql", "CREATE STREAM s (n BIGINT); SELECT n FROM s", "-o", address, *REFERENCE)
        job.give("1\n")
        with self.accept(listener) as first:
            self.assertEqual(read_to(first, "1\n"), "n\n1\n")
        job.give(numbers(2, 3000))
        job.finish()
        # The acknowledgement of the first row may have been lost with its connection.
        self.assertIn(read_to(self.accept(listener), "\n3000\n"), ("n\n" + numbers(2, 3000), "n\n" + numbers(1, 3000)))

    def test_a_reader_may_close_its_own_half(self) -> None:
        listener, address = self.server()
        job = self.copy("-", "-o", address)
        reader = self.accept(listener)
        reader.shutdown(socket.SHUT_WR)
        for row in ("1\n", "2\n"):
            job.give(row)
            self.assertEqual(read_to(reader, row), row)
        self.assertEqual(job.finish().err, "")

    def test_an_interrupt_ends_the_wait_for_a_lost_reader_with_an_error(self) -> None:
        port = self.port()
        job = self.copy("-", "-o", f"tcp-listen://:{port}")
        reader = self.client_of(job, port)
        job.give("1\n")
        read_to(reader, "1\n")
        reset(reader)
        job.give("2\n")
        job.await_err("its reader has gone")
        self.assertIn("rows were still waiting to be delivered", job.interrupt(1).err)

    def test_datagrams_hold_whole_rows(self) -> None:
        port, peer = self.port(), self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        peer.bind((LOOPBACK, 0))
        peer.settimeout(PATIENCE)
        job = self.copy(f"udp://:{port}", "-o", f"udp://:{peer.getsockname()[1]}", "--rejects", "bad")
        job.await_port("udp", port)
        for datagram in (b"1", b'"2', b"3\n4\n"):
            peer.sendto(datagram, (LOOPBACK, port))
        self.assertEqual([peer.recv(100) for _ in range(3)], [b"1\n", b"3\n", b"4\n"])
        self.assertIn("1 row rejected", job.interrupt().err)

    def test_faulty_addresses_are_refused(self) -> None:
        place = f"{LOOPBACK}:{self.port()}"
        for address, complaint in (
            (f"tcp://{place}", "Connection refused"),
            (f"tcp://{LOOPBACK}", "HOST:PORT"),
            (f"udp://{LOOPBACK}:65536", "HOST:PORT"),
            (f"tcp://{place}?keepopen=true", "did you mean keep_open?"),
            (f"tcp://{place}?keep_open=perhaps", "true or false"),
            (f"tcp://{place}?format=xml", "format takes csv"),
            (f"other://{place}", "other:// is not supported"),
            ("tcp://${HIRUNDO_UNSET}", "no variable HIRUNDO_UNSET"),
        ):
            self.assertIn(complaint, self.refusal(address))
