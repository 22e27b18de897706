"""A language server for a toy language, in which `bad` is an error and `odd` a warning.

A line that has `crash` ends the server. `break FILE` is an error in that other file.
"""

import json
import os
import sys
import time
from pathlib import Path

FLAGS = set(sys.argv[1:])
texts = {}


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def receive():
    header = sys.stdin.buffer.readline()
    if not header:
        sys.exit()
    sys.stdin.buffer.readline()
    return json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def span(line):
    position = {"line": line, "character": 0}
    return {"start": position, "end": position}


def diagnostics(text):
    return [
        {"range": span(number), "severity": severity, "message": f"{word} word"}
        for number, line in enumerate(text.splitlines())
        for word, severity in [("bad", 1), ("odd", 2)]
        if word in line
    ]


def publish(uri, found, version=None):
    params = {"uri": uri, "diagnostics": found, "version": version}
    send(method="textDocument/publishDiagnostics", params=params)


def changed(document, text):
    uri = document["uri"]
    texts[uri] = text
    if "crash" in text:
        sys.exit("error: the toy broke")
    while "--held" in FLAGS and not Path("release").exists():
        time.sleep(0.01)
    for line in text.splitlines():
        if line.startswith("break "):
            publish(Path(line.split()[1]).resolve().as_uri(), diagnostics("bad"))
    if "--pull" not in FLAGS:
        publish(uri, diagnostics(text), document["version"])


def answer(method, params):
    match method:
        case "initialize":
            return {"capabilities": {"diagnosticProvider": {}} if "--pull" in FLAGS else {}}
        case "textDocument/diagnostic":
            return {"kind": "full", "items": diagnostics(texts[params["textDocument"]["uri"]])}
        case "textDocument/references":
            files = [*Path.cwd().glob("*.toy"), *Path.cwd().parent.glob("*.toy")]
            return [{"uri": file.as_uri(), "range": span(0)} for file in files]
        case "textDocument/hover":
            variables = [os.environ.get(name) for name in ["OPENAI_API_KEY", "TOY"]]
            seen = [params["position"], variables, sorted(texts.values())]
            return {"contents": json.dumps(seen, sort_keys=True)}
    return None


def main():
    with Path("starts").open("a") as starts:
        print(os.getpid(), file=starts)
    print("A banner, as wrapper scripts print.", flush=True)
    if "--garbage" in FLAGS:
        print("Content-Length: 3\r\n\r\n{{{", flush=True)
    while True:
        message = receive()
        method, params = message["method"], message.get("params")
        if "id" in message:
            send(id=message["id"], result=answer(method, params))
        elif method == "textDocument/didOpen":
            changed(params["textDocument"], params["textDocument"]["text"])
        elif method == "textDocument/didChange":
            changed(params["textDocument"], params["contentChanges"][0]["text"])


main()
