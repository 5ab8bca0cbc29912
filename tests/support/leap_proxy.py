"""A loopback HTTP proxy that leads to one server, whatever address it is asked for."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Proxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target, self.connections = target.server_address, 0
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Relay(BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        with socket.create_connection(self.server.target) as far, suppress(ConnectionError):
            if (opening := self.request.recv(2**16)).startswith(b"CONNECT"):
                while not opening.endswith(b"\r\n\r\n"):
                    opening += self.request.recv(2**16)
                self.request.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
            else:
                far.sendall(opening)
            other = {far: self.request, self.request: far}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[source].sendall(data)
