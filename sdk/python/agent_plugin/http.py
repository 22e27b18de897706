"""A blocking client for the hosts that the manifest's `http` names.

The host follows redirects, and adds the manifest's `secrets`, which the plugin never sees.
"""

import json as _json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote, urlencode, urlsplit

from . import _host, _wasi_http
from ._errors import FailedError

_SHOWN_CHARACTERS = 500
# What may stand in a path and a query as it is.
_URL_MARKS = "!$%&'()*+,/:;=?@[]"

type Query = Mapping[str, object]
type Headers = Mapping[str, str]


@dataclass(frozen=True)
class Response:
    """A server's answer. The headers' names are in lower case."""

    status: int
    headers: dict[str, str]
    body: bytes

    def success(self) -> Self:
        """Raises `FailedError`, with the server's own message, unless the status is 2xx."""
        if not 200 <= self.status < 300:
            message = self.text()[:_SHOWN_CHARACTERS].strip()
            raise FailedError(f"the server answered {self.status}: {message}")
        return self

    def text(self) -> str:
        """The body as UTF-8."""
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        """The body as JSON."""
        try:
            return _json.loads(self.body)
        except ValueError as error:
            raise FailedError(f"the server's answer is not JSON: {error}") from None


def get(url: str, *, query: Query | None = None, headers: Headers | None = None) -> Response:
    """Sends a `GET`. See `request`."""
    return request("GET", url, query=query, headers=headers)


def post(
    url: str, *, headers: Headers | None = None, body: str | bytes = b"", json: object = None
) -> Response:
    """Sends a `POST`. See `request`."""
    return request("POST", url, headers=headers, body=body, json=json)


def request(
    method: str,
    url: str,
    *,
    query: Query | None = None,
    headers: Headers | None = None,
    body: str | bytes = b"",
    json: object = None,
) -> Response:
    """Waits for the whole response. A status such as 404 is no error here.

    `query` is encoded and added to the URL. `json` takes the place of `body`, and sets its type.
    """
    parts = urlsplit(_host.text(url))
    if parts.scheme not in ("http", "https"):
        raise FailedError(f"{url}: a URL must start with http:// or https://")
    search = "&".join(filter(None, [parts.query, urlencode(query or {}, doseq=True)]))
    target = quote((parts.path or "/") + (f"?{search}" if search else ""), safe=_URL_MARKS)
    fields = {_host.text(name).lower(): value for name, value in (headers or {}).items()}
    if json is not None:
        body = _host.to_json(json)
        fields.setdefault("content-type", "application/json")
    content = _host.data(body)
    if content:
        fields["content-length"] = str(len(content))
    head = _wasi_http.Head(_host.text(method).upper(), parts.scheme, parts.netloc, target, fields)
    return Response(*_wasi_http.send(head, content))
