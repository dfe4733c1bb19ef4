"""A model that always gives one program. It logs each request, and never answers the one that `hang-at` numbers."""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPLY = {"choices": [{"message": {"content": "```python\nprint(input())\n```"}, "finish_reason": "stop"}]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        with Path("requests").open("a") as log:
            log.write("request\n")
        number, hang_at = len(Path("requests").read_text().splitlines()), Path("hang-at")
        if hang_at.exists() and int(hang_at.read_text()) == number:
            Path("hanging").touch()
            time.sleep(3600)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(REPLY).encode())


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Model).serve_forever()
