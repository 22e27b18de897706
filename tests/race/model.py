"""A scripted model on loopback, which notes when each request came and when it was answered."""

import contextlib
import json
import socket
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from replies import ENCODERS, Json, Reply

PROTOCOLS = {"/v1/chat/completions": "chat", "/v1/responses": "responses"}
MODELS = [{"id": "test", "object": "model", "created": 0, "owned_by": "test"}]


@dataclass
class Request:
    """One request. Times are time.monotonic() values."""

    time: float  # when its body had arrived
    method: str
    path: str
    raw: bytes
    status: int = 0
    error: str = ""
    answered: float = 0.0  # just before the last write of the response

    @property
    def protocol(self) -> str | None:
        return PROTOCOLS.get(self.path.partition("?")[0]) if self.method == "POST" else None

    @property
    def body(self) -> Json:
        """Parsed on each use: long conversations are far cheaper to keep as bytes."""
        body: Json = json.loads(self.raw or b"{}")
        return body


def _history(protocol: str, body: Json) -> Iterator[tuple[str, str]]:
    """Flatten a conversation to ("call", id), ("result", id) and ("turn", "") entries."""
    if protocol == "responses":
        items = body.get("input", [])
        for item in [] if isinstance(items, str) else items:
            if item.get("type") == "function_call":
                yield "call", item["call_id"]
            elif item.get("type") == "function_call_output":
                yield "result", item["call_id"]
        return
    for message in body["messages"]:
        yield ("result", message["tool_call_id"]) if message["role"] == "tool" else ("turn", "")
        yield from (("call", call["id"]) for call in message.get("tool_calls") or ())


def _history_error(protocol: str, body: Json) -> str | None:
    """Why the conversation's tool calls and results do not pair up, if they do not."""
    pending: set[str] = set()
    for kind, call_id in _history(protocol, body):
        if kind == "call":
            pending.add(call_id)
        elif kind == "result":
            if call_id not in pending:
                return f"tool result {call_id} has no matching tool call"
            pending.remove(call_id)
        elif pending:
            break
    return f"tool call {min(pending)} has no result" if pending else None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "ModelServer"

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # clients may hang up at any point
            super().handle()

    def do_GET(self) -> None:
        request, _ = self._receive()
        if self.path.partition("?")[0] == "/v1/models":
            self._send(request, 200, {"object": "list", "data": MODELS})
        else:
            self._fail(request, Reply(f"no route for {self.path}", status=404))

    def do_POST(self) -> None:
        request, serial = self._receive()
        if request.protocol is None:
            self._fail(request, Reply(f"no route for {self.path}", status=404))
            return
        try:
            body = request.body
            problem = _history_error(request.protocol, body)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            problem = f"malformed request: {error!r}"
        reply = Reply(problem, status=400) if problem else self.server.reply_to(request)
        if reply.status != 200:
            self._fail(request, reply)
            return
        whole, events = ENCODERS[request.protocol](reply, body.get("model", "test"), serial)
        if body.get("stream"):
            self._stream(request, events)
        else:
            self._send(request, 200, whole)

    def _receive(self) -> tuple[Request, int]:
        headers = {name.lower(): value for name, value in self.headers.items()}
        if headers.get("transfer-encoding", "").lower() == "chunked":
            chunks = []
            while size := int(self.rfile.readline().partition(b";")[0] or b"0", 16):
                chunks.append(self.rfile.read(size + 2)[:-2])
            self.rfile.readline()
            raw = b"".join(chunks)
        else:
            raw = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(time.monotonic(), self.command, self.path, raw)
        return request, self.server.record(request)

    def _fail(self, request: Request, reply: Reply) -> None:
        request.error = reply.text
        kind = "not_found_error" if reply.status == 404 else "invalid_request_error"
        self._send(request, reply.status, {"error": {"type": kind, "message": reply.text}})

    def _send(self, request: Request, status: int, document: Json) -> None:
        body = json.dumps(document).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        self._write(request, status, headers, [body])

    def _stream(self, request: Request, events: list[bytes]) -> None:
        headers = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
        chunks = [b"%x\r\n%b\r\n" % (len(event), event) for event in events]
        chunks[-1] += b"0\r\n\r\n"
        self._write(request, 200, headers, chunks)

    def _write(
        self, request: Request, status: int, headers: dict[str, str], parts: list[bytes]
    ) -> None:
        request.status = status
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for part in parts:
            request.answered = time.monotonic()
            self.wfile.write(part)


class ModelServer(ThreadingHTTPServer):
    """Serves `script` on a free loopback port for the duration of a `with` block.

    The script is given one model request at a time, and none that is rejected.
    """

    request_queue_size = socket.SOMAXCONN

    def __init__(self, script: Callable[[Request], Reply | str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self._script = script
        self._script_lock = threading.Lock()
        self._record_lock = threading.Lock()

    def server_bind(self) -> None:
        """Bind without HTTPServer's reverse name look-up."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()
        self.server_port = self.socket.getsockname()[1]

    def record(self, request: Request) -> int:
        with self._record_lock:
            self.requests.append(request)
            return len(self.requests)

    def reply_to(self, request: Request) -> Reply:
        with self._script_lock:
            reply = self._script(request)
        return Reply(reply) if isinstance(reply, str) else reply

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
