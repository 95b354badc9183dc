"""A tcp relay on loopback that can fail as a network does."""
import contextlib
import select
import socket
import threading


class Relay:
    """While `cutting`, it closes each connection on which the client sends something."""

    def __init__(self, target):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.target, self.port = target, self.listener.getsockname()[1]
        self.cutting, self.outages, self.closed = False, 0, False
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closed = True
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def fall_silent(self):
        """The present connections stay open but carry nothing, as if the server had lost power."""
        self.outages += 1

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.carry, args=(client, self.outages),
                                 daemon=True).start()

    def carry(self, client, outages):
        with contextlib.suppress(OSError), client, \
                socket.create_connection(("127.0.0.1", self.target)) as server:
            while not self.closed:
                for source in select.select([client, server], [], [], 0.1)[0]:
                    data = source.recv(65536)
                    if not data or (self.cutting and source is client):
                        return
                    if outages == self.outages:
                        (server if source is client else client).sendall(data)
