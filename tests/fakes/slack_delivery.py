"""How the fake Slack reaches an app: by signed HTTP, or over a Socket Mode WebSocket."""

import hmac
import json
import logging
import threading
import time
import uuid
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.fakes.slack_blocks import Shown, check_message

SIGNING_SECRET = "loopback-signing-secret"
ACK_SECONDS = 3


def wait_for(condition, seconds=5):
    """The first true value of `condition()`, or None once the time is up."""
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return value or None


class Delivery:
    """One payload for the app. After `send`: `acked`, `answer` (the ack's body), `seconds` and, over HTTP, `status`."""

    def __init__(self, slack, kind, payload, user=None, channel=None):
        self.slack, self.kind, self.payload = slack, kind, payload  # `kind` is Socket Mode's name for it.
        self.user, self.channel = user, channel
        self.attempts, self.acked, self.status, self.answer, self.seconds = 0, False, None, None, None
        self._shown_before = len(slack.shown)

    def signed(self, secret=SIGNING_SECRET, at=None):
        """The body and headers of its HTTP request. Another secret or an old time makes one to refuse."""
        body, content_type = json.dumps(self.payload), "application/json"
        if self.kind != "events_api":
            body = urlencode(self.payload if self.kind == "slash_commands" else {"payload": body})
            content_type = "application/x-www-form-urlencoded"
        timestamp = str(int(at or time.time()))
        signature = hmac.new(secret.encode(), f"v0:{timestamp}:{body}".encode(), "sha256").hexdigest()
        headers = {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={signature}"}
        if self.attempts:
            headers |= {"X-Slack-Retry-Num": str(self.attempts), "X-Slack-Retry-Reason": "http_timeout"}
        return body, {"Content-Type": content_type, **headers}

    def send(self, **signing):
        """Waits for the ack. Sending again is a redelivery."""
        started = time.monotonic()
        if self.slack.request_url:
            self.status, self.answer = _post(self.slack.request_url, *self.signed(**signing))
            self.acked = self.status == 200
        else:
            ack = self.slack.socket.send(self)
            self.acked, self.answer = ack is not None, (ack or {}).get("payload")
        self.seconds, self.attempts = time.monotonic() - started, self.attempts + 1
        if self.acked and self.answer and self.kind == "slash_commands":
            check_message(self.answer)
            self.slack.show_response("ack", self.answer, self.user, self.channel)
        return self

    def reply(self, seconds=30) -> Shown:
        """Waits until the bot has shown this person something since, and gives the latest."""

        def since():
            return [shown for shown in self.slack.shown[self._shown_before :] if shown.user in (None, self.user)]

        replies = wait_for(since, seconds)
        assert replies, f"The bot did not answer (acked: {self.acked}, status: {self.status})."
        return replies[-1]


def _post(url, body, headers):
    try:
        with build_opener(ProxyHandler({})).open(Request(url, body.encode(), headers), timeout=30) as response:
            text = response.read().decode()
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, (json.loads(text) if is_json else {"text": text}) if text else None
    except HTTPError as error:
        error.close()
        return error.code, None
    except OSError:  # The app is down, or too slow.
        return None, None


class SocketMode:
    def __init__(self):
        self.connections = []
        self.acks = {}  # By envelope id.
        self._server = None

    def open(self):
        if not self._server:
            quiet = logging.Logger("loopback-slack", logging.CRITICAL)  # The SDK hangs up without a closing frame.
            self._server = serve(self._talk, "127.0.0.1", 0, close_timeout=0.05, logger=quiet)
            threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/link/?ticket={uuid.uuid4()}"

    def wait_until_connected(self, seconds=15):
        assert wait_for(lambda: self.connections, seconds), "No app connected over Socket Mode."

    def send(self, delivery):
        """The ack, or None. As in Slack, just one connection gets the envelope."""
        self.wait_until_connected()
        envelope_id = str(uuid.uuid4())
        envelope = {"envelope_id": envelope_id, "type": delivery.kind, "payload": delivery.payload}
        envelope["accepts_response_payload"] = delivery.kind != "events_api"
        if delivery.kind == "events_api":
            envelope |= {"retry_attempt": delivery.attempts, "retry_reason": "timeout" if delivery.attempts else ""}
        self.connections[-1].send(json.dumps(envelope))
        return wait_for(lambda: self.acks.get(envelope_id), ACK_SECONDS)

    def close(self):
        for connection in [*self.connections]:
            connection.close()
        if self._server:
            self._server.shutdown()

    def _talk(self, connection):
        self.connections.append(connection)
        with suppress(ConnectionClosed):
            connection.send(json.dumps({"type": "hello", "num_connections": len(self.connections)}))
            for ack in map(json.loads, connection):
                self.acks[ack["envelope_id"]] = ack
        self.connections.remove(connection)
