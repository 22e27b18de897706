"""An MCP server over HTTP that wants an OAuth token, and its authorization server.

It prints its address. Each argument names a quirk: `secret` registers clients with a secret,
`closed` registers none, `refusing` turns the user down, and `file-page` has a page that is a file.
"""

import base64
import hashlib
import json
import secrets
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

QUIRKS = sys.argv[1:]
SECRET = "client-7f3a91c2"
TOOL = {"name": "whoami", "description": "Shows the token.", "inputSchema": {"type": "object"}}
codes = {}
access_tokens = set()
refresh_tokens = set()


def digest(verifier):
    hashed = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(hashed).decode().rstrip("=")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=None, headers=None):
        data = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == "/.well-known/oauth-protected-resource/mcp":
            found = {"resource": f"{BASE}/mcp", "authorization_servers": [BASE]}
            self.reply(200, found | {"scopes_supported": ["notes"]})
        elif url.path == "/.well-known/oauth-authorization-server":
            self.describe()
        elif url.path == "/authorize":
            self.authorize(dict(parse_qsl(url.query)))
        elif url.path == "/expire":
            access_tokens.clear()
            self.reply(200)
        elif url.path == "/revoke":
            access_tokens.clear()
            refresh_tokens.clear()
            self.reply(200)
        elif url.path != "/mcp":
            self.reply(404)
        elif self.admit():
            self.reply(405)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if self.path == "/register":
            secret = SECRET if "secret" in QUIRKS else None
            self.reply(201, json.loads(body) | {"client_id": "new", "client_secret": secret})
        elif self.path == "/token":
            self.issue(dict(parse_qsl(body)))
        elif token := self.admit():
            self.answer(json.loads(body), token)

    def describe(self):
        page = "file:///page" if "file-page" in QUIRKS else f"{BASE}/authorize"
        metadata = {
            "issuer": BASE,
            "authorization_endpoint": page,
            "token_endpoint": f"{BASE}/token",
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["client_secret_post"],
        }
        if "closed" not in QUIRKS:
            metadata["registration_endpoint"] = f"{BASE}/register"
        self.reply(200, metadata)

    def authorize(self, query):
        code = secrets.token_hex(8)
        codes[code] = query["code_challenge"]
        answer = {"error": "access_denied"} if "refusing" in QUIRKS else {"code": code}
        answer["state"] = query["state"]
        self.reply(302, headers={"Location": f"{query['redirect_uri']}?{urlencode(answer)}"})

    def issue(self, form):
        if form["grant_type"] == "refresh_token":
            is_valid = form["refresh_token"] in refresh_tokens
            refresh_tokens.discard(form["refresh_token"])
        else:
            is_valid = codes.pop(form["code"], None) == digest(form["code_verifier"])
        if "secret" in QUIRKS and form.get("client_secret") != SECRET:
            self.reply(401, {"error": "invalid_client"})
        elif not is_valid or form.get("resource") != f"{BASE}/mcp":
            self.reply(400, {"error": "invalid_grant"})
        else:
            access, refresh = f"issued-{secrets.token_hex(8)}", f"spare-{secrets.token_hex(8)}"
            access_tokens.add(access)
            refresh_tokens.add(refresh)
            tokens = {"access_token": access, "refresh_token": refresh}
            self.reply(200, tokens | {"token_type": "Bearer", "expires_in": 3600})

    def admit(self):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token in access_tokens:
            return token
        metadata = f"{BASE}/.well-known/oauth-protected-resource/mcp"
        self.reply(401, headers={"WWW-Authenticate": f'Bearer resource_metadata="{metadata}"'})
        return None

    def answer(self, request, token):
        if "id" not in request:
            return self.reply(202)
        results = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "guarded", "version": "1.0.0"},
            },
            "tools/list": {"tools": [TOOL]},
            "tools/call": {"content": [{"type": "text", "text": f"You showed {token}"}]},
        }
        response = {"jsonrpc": "2.0", "id": request["id"]}
        if request["method"] in results:
            response["result"] = results[request["method"]]
        else:
            response["error"] = {"code": -32601, "message": "Method not found"}
        # A token is good for one call, so that the next must refresh it.
        if request["method"] == "tools/call":
            access_tokens.discard(token)
        return self.reply(200, response)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
BASE = f"http://127.0.0.1:{server.server_port}"
print(BASE, flush=True)
server.serve_forever()
