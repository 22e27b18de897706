"""Sends a request through `wasi:http`. Each `with` drops a resource before its parent."""

import contextlib
from typing import NamedTuple

from componentize_py_types import Err, Ok
from wit_world.imports import outgoing_handler, streams
from wit_world.imports import wasi_http_types as wasi

from . import _host
from ._errors import Error, FailedError, RefusedError

# The most that WASI takes in one blocking write.
_WRITE_BYTES = 4096
_READ_BYTES = 64 * 1024


class Head(NamedTuple):
    method: str
    scheme: str
    authority: str
    target: str
    headers: dict[str, str]


def send(head: Head, content: bytes) -> tuple[int, dict[str, str], bytes]:
    """Returns the status, the headers and the body."""
    _host.require()
    request = _request(head)
    body = request.body()
    try:
        future = outgoing_handler.handle(request, None)
    except Err as failure:
        raise _error(failure.value) from None
    with future:
        _write(body, content)
        with future.subscribe() as arrival:
            arrival.block()
        match future.get():
            case Ok(Ok(response)):
                with response:
                    return response.status(), _headers(response), _read(response)
            case Ok(Err(code)):
                raise _error(code)
            case _:
                raise FailedError("the host lost the request")


def _request(head: Head) -> wasi.OutgoingRequest:
    fields = wasi.Fields()
    for name, value in head.headers.items():
        try:
            fields.append(name, _host.data(value))
        except Err:
            raise FailedError(f"the header {name!r} is not valid, or cannot be set") from None
    request = wasi.OutgoingRequest(fields)
    try:
        request.set_method(wasi.Method_Other(head.method))
        request.set_scheme(wasi.Scheme_Https() if head.scheme == "https" else wasi.Scheme_Http())
        request.set_authority(head.authority)
        request.set_path_with_query(head.target)
    except Err:
        line = f"{head.method} {head.scheme}://{head.authority}{head.target}"
        raise FailedError(f"{line}: the method or the URL is not valid") from None
    return request


def _write(body: wasi.OutgoingBody, content: bytes) -> None:
    # A write fails when the request was refused or answered early, and the response says which.
    with contextlib.suppress(Err), body.write() as stream:
        for start in range(0, len(content), _WRITE_BYTES):
            stream.blocking_write_and_flush(content[start : start + _WRITE_BYTES])
    with contextlib.suppress(Err):
        wasi.OutgoingBody.finish(body, None)


def _headers(response: wasi.IncomingResponse) -> dict[str, str]:
    headers: dict[str, str] = {}
    with response.headers() as fields:
        for name, value in fields.entries():
            key, text = name.lower(), value.decode(errors="replace")
            headers[key] = f"{headers[key]}, {text}" if key in headers else text
    return headers


def _read(response: wasi.IncomingResponse) -> bytes:
    content = bytearray()
    with response.consume() as body, body.stream() as stream:
        try:
            while True:
                content += stream.blocking_read(_READ_BYTES)
        except Err as failure:
            if isinstance(failure.value, streams.StreamError_Closed):
                return bytes(content)
            with failure.value.value as cause:
                code = wasi.http_error_code(cause)
                broke = FailedError(f"the response broke off: {cause.to_debug_string()}")
            raise (broke if code is None else _error(code)) from None


def _error(code: wasi.ErrorCode) -> Error:
    match code:
        case wasi.ErrorCode_InternalError(str(text)) if text.startswith("refused: "):
            return RefusedError(text.removeprefix("refused: "))
        case wasi.ErrorCode_InternalError(str(text)):
            return FailedError(text)
        case _:
            name = type(code).__name__.removeprefix("ErrorCode_")
            return FailedError(f"the request failed: {name}")
