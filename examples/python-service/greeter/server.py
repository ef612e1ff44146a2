"""The routes, and the server that listens on $PORT."""

import json
import os
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from greeter import VERSION

STATE = Path("var/service.json")


def route(target):
    url = urlsplit(target)
    if url.path == "/health":
        return HTTPStatus.OK, {"version": VERSION, "pid": os.getpid()}
    if url.path == "/greeting":
        name = parse_qs(url.query).get("name", ["world"])[0]
        return HTTPStatus.OK, {"greeting": f"Hello, {name}!"}
    return HTTPStatus.NOT_FOUND, {"error": "not found"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = route(self.path)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def main():
    if "--version" in sys.argv:
        print(VERSION)
        return
    with ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8000"))), Handler) as server:
        STATE.parent.mkdir(exist_ok=True)
        STATE.write_text(json.dumps({"pid": os.getpid(), "port": server.server_port}))
        print(f"Listening on port {server.server_port}", flush=True)
        server.serve_forever()
