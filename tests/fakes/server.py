"""The base of every fake service: an HTTP server on a free loopback port.

class Echo(LoopbackServer):
    def handle(self, request):
        return Response(request.json())

with Echo() as echo:
    ...  # POST to echo.url
"""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict
    headers: Message  # Names match in any case.
    body: bytes

    def json(self):
        return json.loads(self.body)

    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))


@dataclass(frozen=True)
class Response:
    body: dict | list | str | bytes = ""  # A dict or a list is sent as JSON.
    status: int = 200
    headers: dict = field(default_factory=dict)


class LoopbackServer:
    """Each request has its own thread. A fault in `handle` answers 500, and is raised again on leaving the `with`."""

    def handle(self, request):
        raise NotImplementedError

    def __enter__(self):
        self._server = _Server(self.handle)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self._server.faults:
            raise self._server.faults[0]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.faults = answer, []

    def handle_error(self, *_):
        """A client that hangs up early, as one that timed out does, is no fault."""


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            response = self.server.answer(
                Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
            )
        except Exception as fault:
            self.server.faults.append(fault)
            response = Response(repr(fault), 500)
        self._send(response)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _send(self, response):
        body, content_type = response.body, "text/plain; charset=utf-8"
        if isinstance(body, dict | list):
            body, content_type = json.dumps(body), "application/json; charset=utf-8"
        data = body.encode() if isinstance(body, str) else body
        self.send_response(response.status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(data), **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
