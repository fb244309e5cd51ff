"""A small editor: it speaks the protocol, holds buffers and applies the server's edits."""

import contextlib
import json
import queue
import subprocess
import threading
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

TIMEOUT = 120

# What three editors say of themselves, as far as the server cares.
VS_CODE = {
    "general": {"positionEncodings": ["utf-16"]},
    "window": {"showDocument": {"support": True}},
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
        "diagnostics": {"refreshSupport": True},
        "codeLens": {"refreshSupport": True},
    },
    "textDocument": {
        "diagnostic": {},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "codeAction": {"resolveSupport": {"properties": ["edit"]}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    },
}
HELIX = {
    "general": {"positionEncodings": ["utf-8", "utf-32", "utf-16"]},
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"resolveSupport": {"properties": ["edit", "command"]}},
    },
}
BARE = {}


class Refusal(Exception):
    """An error response."""

    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def path_of(uri):
    return Path(url2pathname(urlsplit(uri).path))


class Editor:
    def __init__(self, project, capabilities, folders, options=None, **hello):
        self.project = project
        self.process = subprocess.Popen(
            [project.binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.buffers, self.versions, self.uris = {}, {}, {}
        self.received, self.inbox, self.last_id = [], queue.Queue(), 0
        self.unanswered = set()
        threading.Thread(target=self._read, daemon=True).start()
        folders = [{"uri": folder.as_uri(), "name": folder.name} for folder in folders]
        hello = {"processId": None, "rootUri": None, "workspaceFolders": folders, **hello}
        hello["initializationOptions"] = options
        self.server = self.request("initialize", capabilities=capabilities, **hello)["capabilities"]
        self.notify("initialized")

    # Messages

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.send(method=method, params=params)

    def start(self, method, **params):
        self.last_id += 1
        self.send(id=self.last_id, method=method, **({"params": params} if params else {}))
        return self.last_id

    def response(self, request_id):
        return self.wait_for(lambda it: it.get("id") == request_id and "method" not in it)

    def request(self, method, **params):
        response = self.response(self.start(method, **params))
        if "error" in response:
            raise Refusal(response["error"])
        return response["result"]

    def wait_for(self, is_wanted):
        """Takes the first message that fits, and answers the server's requests meanwhile."""
        message = next(filter(is_wanted, self.received), None)
        while message is None:
            arrived = self.inbox.get(timeout=TIMEOUT)
            assert arrived, "the server has ended"
            if "id" in arrived and arrived.get("method") not in {None, *self.unanswered}:
                self.send(id=arrived["id"], result=self._answer(arrived))
            self.received.append(arrived)
            message = arrived if is_wanted(arrived) else None
        self.received.remove(message)
        return message

    def expect(self, method):
        return self.wait_for(lambda it: it.get("method") == method).get("params")

    def _answer(self, request):
        if request["method"] == "workspace/applyEdit":
            self.apply(request["params"]["edit"])
            return {"applied": True}
        return {"success": True} if request["method"] == "window/showDocument" else None

    def _read(self):
        # A server that is stopped may be halfway through a message.
        with self.process.stdout as output, contextlib.suppress(ValueError):
            while header := output.readline():
                while output.readline().strip():
                    pass
                self.inbox.put(json.loads(output.read(int(header.split(b":")[1]))))
        self.inbox.put(None)

    def stop(self):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.kill()
        self.process.wait()

    # Documents, by their paths from the project's folder

    def document(self, name):
        return {"uri": self.uris.get(name) or (self.project / name).as_uri()}

    def open(self, name, text=None, uri=None, language="plaintext"):
        self.buffers[name] = self.project.read(name) if text is None else text
        self.versions[name], self.uris[name] = 1, uri
        item = {"languageId": language, "version": 1, "text": self.buffers[name]}
        self.notify("textDocument/didOpen", textDocument={**self.document(name), **item})

    def close(self, name):
        self.notify("textDocument/didClose", textDocument=self.document(name))
        del self.buffers[name], self.versions[name]

    def replace(self, name, old, new):
        self.edit(name, [{"range": self.range_of(name, old), "newText": new}])

    def edit(self, name, edits):
        changes = []
        for edit in reversed(
            sorted(edits, key=lambda it: self._offset(name, it["range"]["start"]))
        ):
            start, end = (self._offset(name, edit["range"][side]) for side in ("start", "end"))
            text = self.buffers[name]
            self.buffers[name] = text[:start] + edit["newText"] + text[end:]
            changes.append({"range": edit["range"], "text": edit["newText"]})
        self.versions[name] += 1
        document = {**self.document(name), "version": self.versions[name]}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def apply(self, edit):
        changes = [
            {"textDocument": {"uri": uri, "version": None}, "edits": edits}
            for uri, edits in edit.get("changes", {}).items()
        ]
        for change in edit.get("documentChanges", changes):
            if change.get("kind") == "create":
                assert change["options"] == {"ignoreIfExists": True}
                self.open(self._name(change["uri"]), "")
                continue
            name = self._name(change["textDocument"]["uri"])
            assert change["textDocument"]["version"] in (None, self.versions.get(name))
            if name not in self.buffers:
                self.open(name)
            self.edit(name, change["edits"])

    def save_all(self):
        """Like Neovim, it makes no folders."""
        for name, text in self.buffers.items():
            (self.project / name).write_bytes(text.encode())
            self.notify("textDocument/didSave", textDocument=self.document(name))

    def _name(self, uri):
        known = (name for name, its_uri in self.uris.items() if its_uri == uri)
        return next(known, None) or path_of(uri).relative_to(self.project.root).as_posix()

    # Positions

    def range_of(self, name, snippet):
        start = self.buffers[name].index(snippet)
        return self.range_at(name, start, start + len(snippet))

    def range_at(self, name, start, end):
        return {"start": self._position(name, start), "end": self._position(name, end)}

    def text_at(self, name, where):
        start, end = (self._offset(name, where[side]) for side in ("start", "end"))
        return self.buffers[name][start:end]

    def _codec(self):
        codecs = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
        return codecs[self.server["positionEncoding"]]

    def _position(self, name, offset):
        lines = self.buffers[name][:offset].replace("\r\n", "\n").replace("\r", "\n").split("\n")
        codec, size = self._codec()
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // size}

    def _offset(self, name, position):
        text, (codec, size) = self.buffers[name], self._codec()
        # Unlike text, bytes are split only at the protocol's line ends.
        lines = [*text.encode().splitlines(keepends=True), b""]
        before, line = b"".join(lines[: position["line"]]), lines[position["line"]].rstrip(b"\r\n")
        start = line.decode().encode(codec)[: position["character"] * size].decode(codec)
        return len(before.decode()) + len(start)

    # Features

    def about(self, method, name, **params):
        return self.request(f"textDocument/{method}", textDocument=self.document(name), **params)

    def at(self, method, name, snippet, **params):
        return self.about(method, name, position=self.range_of(name, snippet)["start"], **params)

    def diagnostics(self, name):
        """Pulls them, or else waits for the next ones that are pushed for the current version."""
        if "diagnosticProvider" in self.server:
            return self.about("diagnostic", name)["items"]
        wanted = {**self.document(name), "version": self.versions.get(name)}
        return self.wait_for(
            lambda it: (
                it.get("method") == "textDocument/publishDiagnostics"
                and {key: it["params"].get(key) for key in wanted} == wanted
            )
        )["params"]["diagnostics"]

    def codes(self, name):
        return [diagnostic["code"] for diagnostic in self.diagnostics(name)]

    def actions(self, name, snippet, **context):
        where = self.range_of(name, snippet)
        return self.about("codeAction", name, range=where, context={"diagnostics": [], **context})

    def choose(self, action):
        if "edit" not in action and "data" in action:
            action = self.request("codeAction/resolve", **action)
        if "edit" in action:
            self.apply(action["edit"])
        if "command" in action:
            self.execute(action["command"])

    def execute(self, command):
        name, arguments = command["command"], command["arguments"]
        return self.request("workspace/executeCommand", command=name, arguments=arguments)
