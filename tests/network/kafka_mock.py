"""librdkafka's mock cluster, which listens on loopback, and a client to fill and read its topics without hirundo."""

import ctypes
from ctypes import POINTER, Structure, c_char_p, c_int, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

from rig import PATIENCE

PRODUCER, CONSUMER = 0, 1
COPY, BEGINNING, PARTITION_END = 2, -2, -191
UNKNOWN_TOPIC, TOPIC_FORBIDDEN, PRODUCE_REQUEST = 3, 29, 0
LIBRARY = ctypes.CDLL("librdkafka.so.1")


class Message(Structure):
    _fields_ = [("error", c_int), ("topic", c_void_p), ("partition", c_int32), ("payload", c_void_p),
                ("length", c_size_t)]


def call(name: str, *arguments: object, gives: Any = c_int) -> Any:
    function = getattr(LIBRARY, f"rd_kafka_{name}")
    function.restype = gives
    return function(*(argument.encode() if isinstance(argument, str) else argument for argument in arguments))


def handle(name: str, *arguments: object) -> c_void_p:
    made = c_void_p(call(name, *arguments, gives=c_void_p))
    assert made, name
    return made


def make_client(kind: int, properties: dict[str, str]) -> c_void_p:
    settings = handle("conf_new")
    call("conf_set_log_cb", settings, None)
    for name, value in properties.items():
        assert call("conf_set", settings, name, value, None, c_size_t(0)) == 0, name
    return handle("new", kind, settings, None, c_size_t(0))


class KafkaMock:
    def __init__(self) -> None:
        self.owner = make_client(PRODUCER, {})
        self.cluster = handle("mock_cluster_new", self.owner, 1)
        self.place = str(call("mock_cluster_bootstraps", self.cluster, gives=c_char_p).decode())
        self.producer = make_client(PRODUCER, {"bootstrap.servers": self.place, "enable.idempotence": "true",
                                               "reconnect.backoff.max.ms": "100"})

    def close(self) -> None:
        call("destroy", self.producer)
        call("mock_cluster_destroy", self.cluster)
        call("destroy", self.owner)

    def create(self, topic: str, partitions: int) -> str:
        assert call("mock_topic_create", self.cluster, topic, partitions, 1) == 0
        return f"kafka://{self.place}/{topic}"

    def order(self, name: str, *arguments: object) -> None:
        call(f"mock_{name}", self.cluster, *arguments)

    def produce(self, topic: str, partition: int, *values: str | None) -> None:
        named = handle("topic_new", self.producer, topic, None)
        for value in values:
            assert call("produce", named, partition, COPY, value, c_size_t(len(value or "")), None, c_size_t(0),
                        None) == 0
        assert call("flush", self.producer, PATIENCE * 1000) == 0
        call("topic_destroy", named)

    def messages(self, topic: str, partition: int) -> list[str]:
        consumer = make_client(CONSUMER, {"bootstrap.servers": self.place, "enable.partition.eof": "true",
                                          "fetch.wait.max.ms": "1"})
        named = handle("topic_new", consumer, topic, None)
        call("consume_start", named, partition, c_int64(BEGINNING))
        values, error = [], 0
        while not error:
            message = call("consume", named, partition, PATIENCE * 1000, gives=POINTER(Message))
            error = message.contents.error
            values.append(ctypes.string_at(message.contents.payload, message.contents.length).decode())
            call("message_destroy", message)
        call("consume_stop", named, partition)
        call("topic_destroy", named)
        call("destroy", consumer)
        assert error == PARTITION_END, error
        return values[:-1]
