"""A language server behind the thinnest of clients, so that the time measured is the server's."""

import json
import subprocess
import time
from pathlib import Path

LANGUAGES = {".py": "python", ".ts": "typescript", ".js": "javascript", ".rs": "rust"}


class TimedServer:
    """It has one file open. Each method gives the milliseconds that the answer took."""

    def __init__(self, command, folder, path):
        self.uri, self.version, self.last_id = path.as_uri(), 1, 0
        language = LANGUAGES.get(path.suffix, path.suffix[1:])
        item = {"uri": self.uri, "languageId": language, "version": 1, "text": path.read_text()}
        resolves = {"codeAction": {"resolveSupport": {"properties": ["edit"]}, "dataSupport": True}}
        capabilities = {"general": {"positionEncodings": ["utf-32"]}, "textDocument": resolves}
        started = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=folder, **pipes)
        self.request(
            "initialize", processId=None, rootUri=folder.as_uri(), capabilities=capabilities
        )
        self.send(method="initialized", params={})
        self.send(method="textDocument/didOpen", params={"textDocument": item})
        self.start = self.until(self.is_fresh, started)

    def edit(self, line, start, end, text):
        self.version += 1
        where = {
            "start": {"line": line, "character": start},
            "end": {"line": line, "character": end},
        }
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": where, "text": text}],
        }
        started = time.perf_counter()
        self.send(method="textDocument/didChange", params=params)
        return self.until(self.is_fresh, started)

    def ask_at(self, line, character):
        """What an editor asks for as the cursor moves."""
        place = {"line": line, "character": character}
        where = {"range": {"start": place, "end": place}, "context": {"diagnostics": []}}
        return {
            "hover": self.about("hover", position=place),
            "lens": self.about("codeLens"),
            "actions": self.about("codeAction", **where),
        }

    def about(self, method, **params):
        return self.request(f"textDocument/{method}", textDocument={"uri": self.uri}, **params)

    def request(self, method, **params):
        self.last_id += 1
        started = time.perf_counter()
        self.send(id=self.last_id, method=method, params=params)
        return self.until(lambda it: it.get("id") == self.last_id and "method" not in it, started)

    def megabytes(self):
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(it.split()[1]) for it in lines if it.startswith("VmRSS")) / 1024

    def stop(self):
        self.process.kill()
        self.process.wait()

    def is_fresh(self, message):
        is_published = message.get("method") == "textDocument/publishDiagnostics"
        return is_published and message["params"].get("version") == self.version

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def until(self, is_wanted, started):
        """The clock stops before the answer is decoded, which is the client's work."""
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            while self.process.stdout.readline().strip():
                pass
            body = self.process.stdout.read(length)
            took = (time.perf_counter() - started) * 1000
            message = json.loads(body)
            if is_wanted(message):
                assert "error" not in message, message
                return took
