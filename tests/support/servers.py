"""Web servers on loopback, which answer as a test tells them and note what they were asked."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    time: float


def reply(status=200, body=b"", delay=0, **headers):
    """A dict or a list is sent as JSON, and anything else as HTML."""
    is_json = isinstance(body, dict | list)
    kind, data = ("application/json", json.dumps(body)) if is_json else ("text/html", body)
    data = data.encode() if isinstance(data, str) else data
    fields = {"Content-Type": kind, "Content-Length": len(data)}
    fields |= {name.replace("_", "-"): value for name, value in headers.items()}

    def send(handler):
        time.sleep(delay)
        handler.stop_counting()
        handler.send_response(status)
        for name, value in fields.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(b"" if handler.command == "HEAD" else data)

    return send


def in_turn(*replies):
    waiting = list(replies)
    return lambda handler: waiting.pop(0)(handler)


def without_end(start, piece, pause=0):
    def send(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(piece)
            time.sleep(pause)

    return send


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server = self.server
        with server.lock:
            server.requests.append(Request(self.path, dict(self.headers), time.monotonic()))
            server.waiting.add(self)
            server.most_at_once = max(server.most_at_once, len(server.waiting))
        server.routes.get(self.path.partition("?")[0], server.otherwise)(self)

    do_CONNECT = do_HEAD = do_PATCH = do_POST = do_GET

    def stop_counting(self):
        with self.server.lock:
            self.server.waiting.discard(self)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, routes=None, otherwise=None, tls=None, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.routes, self.otherwise = routes or {}, otherwise or reply(404)
        self.lock, self.requests, self.waiting = threading.Lock(), [], set()
        self.connections = self.most_at_once = 0
        self.host = f"{address}:{self.server_port}"
        self.url = f"http{'s' * bool(tls)}://{self.host}"

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def handle_error(self, request, client_address):
        """A client that hangs up is what many tests are about."""


@contextlib.contextmanager
def serving(*args, **options):
    with Server(*args, **options) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
