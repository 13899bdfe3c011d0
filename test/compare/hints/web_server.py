"""The server that the cases of uri, get_url and helm_repository ask, on a lab host's loopback."""

import base64
import gzip
import hashlib
import json
import os
from email.utils import parsedate_to_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

FILE = b"port=80\n"
MODIFIED = "Fri, 01 Jan 2021 00:00:00 GMT"
LOGIN = "Basic " + base64.b64encode(b"ada:open sesame").decode()
CHARTS_LOGIN = "Basic " + base64.b64encode(b"ada:sesame").decode()
TOLD_HEADERS = ["content-type", "authorization", "cookie", "cache-control", "user-agent", "x-token"]
FIXED = {
    "sums": (200, {}, f"0000  other\n{hashlib.sha256(FILE).hexdigest()} *file\n".encode()),
    "named": (200, {"Content-Disposition": 'attachment; filename="given name.txt"'}, FILE),
    "zipped": (200, {"Content-Encoding": "gzip"}, gzip.compress(FILE, mtime=0)),
    "latin": (200, {"Content-Type": "text/plain; charset=iso-8859-1"}, b"caf\xe9"),
    "plain-json": (200, {"Content-Type": "text/plain"}, b'{"a": 1}'),
    "bad-json": (200, {"Content-Type": "application/json"}, b"{"),
    "empty": (204, {}, b""),
    "made": (201, {"Location": "/file", "Content-Type": "application/problem+json"}, b"[1.0, null]"),
    "broken": (500, {"Content-Type": "application/json"}, b'{"error": "no"}'),
    "index.yaml": (200, {}, b"apiVersion: v1\nentries: {}\n"),
    "": (200, {"Content-Type": "text/html"}, b"<p>"),
}


class Handler(BaseHTTPRequestHandler):
    def route(self):
        url = urlsplit(self.path)
        name, query = url.path.rpartition("/")[2], dict(parse_qsl(url.query))
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode("latin-1")
        if name == "basic" and self.headers["authorization"] != LOGIN:
            return 401, {"WWW-Authenticate": 'Basic realm="lab"'}, b""
        if url.path.startswith("/private/") and self.headers["authorization"] != CHARTS_LOGIN:
            return 401, {}, b""
        if name in ("echo", "basic"):
            seen = {"method": self.command, "path": self.path, "body": body, **{n: self.headers[n] for n in TOLD_HEADERS}}
            return 200, {"Content-Type": "application/json"}, json.dumps(seen).encode()
        if name == "redirect":
            return int(query["status"]), {"Location": query["to"], "Set-Cookie": "visit=1; Path=/"}, b""
        if name != "file":
            return FIXED.get(name, (404, {}, b"nothing here"))
        since = self.headers["if-modified-since"]
        if since and parsedate_to_datetime(since) >= parsedate_to_datetime(MODIFIED):
            return 304, {}, b""
        return 200, {"Last-Modified": MODIFIED}, FILE

    def answer(self):
        status, headers, body = self.route()
        self.send_response_only(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer


server = ThreadingHTTPServer(("127.0.0.1", 8080), Handler)
if not os.fork():
    server.serve_forever()
