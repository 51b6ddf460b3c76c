"""Both ends of peck's sockets for the tests, from peck-sockets(7) and apart from the C code."""
import struct

import zmq

HEADER = struct.Struct("<BcQQ")
IDENTITY = 7


class Reader:
    """Gathers a lossless stream in `data`, one step of the protocol at a time."""

    def __init__(self, address):
        self.address = address
        self.socket = None
        self.data = bytearray()
        self.length = None

    @property
    def finished(self):
        return len(self.data) == self.length

    def open(self):
        """Drops any connection, with whatever was on its way, and makes a new one."""
        if self.socket:
            self.socket.close()
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.connect(self.address)
        self.socket.send(b"")

    def connect(self):
        self.open()
        assert self.receive(10_000) in (b"O", b"S")
        self.send(b"R", IDENTITY)

    def send(self, kind, number=0):
        self.socket.send(HEADER.pack(1, kind, len(self.data), number))

    def grant(self, credit):
        self.send(b"C", credit)

    def receive(self, wait_ms=200):
        """The kind of the next message that says something, or None after a silence."""
        while self.socket.poll(wait_ms):
            message = self.socket.recv()
            _, kind, position, _ = HEADER.unpack_from(message) if message else (0, b"B", 0, 0)
            if kind == b"D":
                assert position == len(self.data)
                self.data += message[HEADER.size:]
            if kind == b"E":
                self.length = position
            if kind != b"B":
                return kind
        return None

    def drain(self):
        """Takes what comes, once something has."""
        kind = self.receive(10_000)
        while kind:
            kind = self.receive()

    def acknowledge(self):
        self.send(b"A")
        while (kind := self.receive(10_000)) != b"X":
            assert kind


class Sender:
    """Offers a spool, always as the same stream, to whichever reader joined last."""

    def __init__(self, address):
        self.socket = zmq.Context.instance().socket(zmq.ROUTER)
        self.socket.rcvtimeo, self.socket.linger = 30_000, 0
        self.socket.bind(address)
        self.address = self.socket.last_endpoint.decode()
        self.reader = None

    def send(self, kind, position, body=b""):
        self.socket.send_multipart([self.reader, HEADER.pack(1, kind, position, IDENTITY) + body])

    def expect(self, kind):
        """Waits for a message of that kind. A reader joins with an empty one."""
        while True:
            self.reader, message = self.socket.recv_multipart()
            if message[1:2] == kind:
                return
