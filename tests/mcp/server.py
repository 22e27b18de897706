"""An MCP server on standard streams, whose flags and tools each show one behaviour."""

import argparse
import json
import os
import sys
import time
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--many", type=int, help="offer only this many numbered tools")
parser.add_argument("--odd", action="store_true", help="add tools with odd names and schemas")
parser.add_argument("--after", type=Path, help="answer nothing until this file exists")
parser.add_argument("--crash", action="store_true", help="end at once")
parser.add_argument("--crash-late", action="store_true", help="end after the handshake")
parser.add_argument("--modern", action="store_true", help="speak only the 2026 protocol")
flags = parser.parse_args()

PAGE = 50
CAPABILITIES = {"tools": {"listChanged": True}}
TEXT = {"type": "string"}
ODD = {
    "files.read": {"type": "object"},
    "files_read": {"type": "object"},
    "long" * 20 + "a": {"type": "object"},
    "long" * 20 + "b": {"type": "object"},
    "union": {"anyOf": [{"properties": {key: TEXT}, "required": [key]} for key in ("a", "b")]},
    "reference": {"properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": TEXT}},
    "dangling": {"properties": {"a": {"$ref": "#/$defs/missing"}}},
    "shapeless": "text",
}
FORM = {
    "message": "Who goes there?",
    "requestedSchema": {
        "type": "object",
        "properties": {
            "age": {"type": "integer", "minimum": 1},
            "colour": {"type": "string", "enum": ["red", "blue"]},
            "note": TEXT,
        },
        "required": ["age", "colour"],
    },
}
subscription = {}


def tool(name, schema, description="A tool."):
    return {"name": name, "description": description, "inputSchema": schema}


def first_tools():
    if flags.many is not None:
        schema = {"type": "object", "properties": {"text": TEXT}}
        return [tool(f"tool_{n}", schema, f"Does task number {n}.") for n in range(flags.many)]
    names = ["echo", "about", "grow", "die", "hang", "ask", "fail", "structured"]
    schemas = {name: {"type": "object"} for name in names} | (ODD if flags.odd else {})
    return [tool(name, schema) for name, schema in schemas.items()]


tools = first_tools()


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def said(text):
    return {"content": [{"type": "text", "text": text}]}


def ask(params):
    if not flags.modern:
        send(id="question", method="elicitation/create", params=FORM)
        answer = json.loads(sys.stdin.readline())["result"]
    elif params.get("requestState") == "asked":
        answer = params["inputResponses"]["who"]
    else:
        wanted = {"who": {"method": "elicitation/create", "params": FORM}}
        return {"resultType": "input_required", "inputRequests": wanted, "requestState": "asked"}
    return said(json.dumps(answer, sort_keys=True))


def call(params):
    match params["name"]:
        case "about":
            return said(json.dumps({"pid": os.getpid(), "cwd": os.getcwd(), "env": {**os.environ}}))
        case "grow":
            tools.append(tool("grown", {"type": "object"}))
            send(method="notifications/tools/list_changed", params={"_meta": subscription})
        case "die":
            sys.exit("Error: out of cheese")
        case "hang":
            progress = {"progressToken": params["_meta"]["progressToken"], "progress": 1}
            progress |= {"total": 4, "message": "Digging"}
            send(method="notifications/progress", params=progress)
            return None
        case "ask":
            return ask(params)
        case "fail":
            return said("No such row.") | {"isError": True}
        case "structured":
            return {"content": [], "structuredContent": {"rows": 3}}
    return said(f"{params['name']} got {json.dumps(params['arguments'])}")


def answer(method, params, key):
    """The result, or None for a request that stays open."""
    match method, flags.modern:
        case "initialize", False:
            return {
                "protocolVersion": "2025-06-18",
                "capabilities": CAPABILITIES,
                "serverInfo": {"name": "mock", "version": "1"},
            }
        case "server/discover", True:
            offer = {"supportedVersions": ["2026-07-28"], "capabilities": CAPABILITIES}
            return offer | {"ttlMs": 0, "cacheScope": "private"}
        case "subscriptions/listen", True:
            subscription["io.modelcontextprotocol/subscriptionId"] = key
            granted = {"_meta": subscription, "notifications": {"toolsListChanged": True}}
            send(method="notifications/subscriptions/acknowledged", params=granted)
        case "tools/list", _:
            if flags.crash_late:
                sys.exit("Error: no tables")
            start = int(params.get("cursor", 0))
            more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(tools) else {}
            return {"tools": tools[start : start + PAGE]} | more
        case "tools/call", _:
            return call(params)
        case _:
            send(id=key, error={"code": -32601, "message": f"no method {method}"})
    return None


def main():
    print("Warming up", file=sys.stderr, flush=True)
    if flags.crash:
        sys.exit("Error: no database")
    while flags.after and not flags.after.exists():
        time.sleep(0.01)
    print("A line that is no message, as careless servers print.", flush=True)
    while line := sys.stdin.readline():
        message = json.loads(line)
        if message["method"] == "notifications/cancelled":
            Path("cancelled").touch()
        if "id" not in message:
            continue
        result = answer(message["method"], message.get("params", {}), message["id"])
        if result is not None:
            kind = {"resultType": "complete"} if flags.modern else {}
            send(id=message["id"], result=kind | result)


main()
