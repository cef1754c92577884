"""An editor without a screen: it speaks the protocol over stdio to the installed program."""

import contextlib
import json
import queue
import re
import subprocess
import threading
import time
from collections import defaultdict
from itertools import count
from pathlib import Path

PATIENCE_SECONDS = 60
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    """Paths start from `folder`, and line numbers at 1."""

    def __init__(self, process, folder, encoding):
        self.process, self.folder, self.encoding = process, Path(folder), encoding
        self.texts, self.versions = {}, {}
        self.received = defaultdict(list)  # the server's requests and notifications, by method
        self._published = {}
        self._numbers = count(1)
        self._inbox = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        stream = self.process.stdout
        while header := b"".join(iter(lambda: stream.readline().rstrip(b"\r\n"), b"")):
            size = int(re.search(rb"Content-Length: (\d+)", header)[1])
            self._inbox.put(json.loads(stream.read(size)))

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self, deadline):
        try:
            message = self._inbox.get(timeout=max(deadline - time.monotonic(), 0))
        except queue.Empty:
            raise TimeoutError(f"{self._published}\n{self.messages}") from None
        if message.get("method") == "textDocument/publishDiagnostics":
            self._published[message["params"]["uri"]] = message["params"]
        elif "method" in message:
            self.received[message["method"]].append(message.get("params"))
            if "id" in message:
                is_shown = message["method"] == "window/showDocument"
                self._send(id=message["id"], result={"success": True} if is_shown else None)
        return message

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def ask(self, method, **params):
        number, deadline = next(self._numbers), time.monotonic() + PATIENCE_SECONDS
        self._send(id=number, method=method, **({"params": params} if params else {}))
        while "method" in (reply := self._receive(deadline)) or reply["id"] != number:
            pass
        assert "error" not in reply, reply
        return reply.get("result")

    def stop(self):
        self._send(method="exit")
        status, said = self.process.wait(PATIENCE_SECONDS), self.process.stderr.read().decode()
        assert (status, said) == (0, ""), said

    @property
    def messages(self):
        return [each["message"] for each in self.received["window/showMessage"]]

    @property
    def shown(self):
        """The file that the server last asked to have opened."""
        return Path(self.received["window/showDocument"][-1]["uri"].removeprefix("file://"))

    def uri(self, path):
        return (self.folder / path).as_uri()

    def open(self, path, text=None):
        self.texts[path] = (self.folder / path).read_text() if text is None else text
        self.versions[path] = next(self._numbers)
        document = {"uri": self.uri(path), "languageId": "", "version": self.versions[path]}
        self.notify("textDocument/didOpen", textDocument=document | {"text": self.texts[path]})

    def type(self, path, text):
        self.texts[path], self.versions[path] = text, next(self._numbers)
        document = {"uri": self.uri(path), "version": self.versions[path]}
        changes = [{"text": text}]
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def replace(self, path, old, new):
        assert old in self.texts[path]
        self.type(path, self.texts[path].replace(old, new))

    def save(self, path):
        (self.folder / path).write_bytes(self.texts[path].encode())
        self.notify("textDocument/didSave", textDocument={"uri": self.uri(path)})

    def close(self, path):
        del self.texts[path], self.versions[path]
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(path)})

    def diagnostics(self, path, until=lambda found: True):
        """Those of the buffer as it now is, once they meet the condition."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            last = self._published.get(self.uri(path))
            if (
                last
                and last.get("version") == self.versions.get(path)
                and until(last["diagnostics"])
            ):
                return last["diagnostics"]
            self._receive(deadline)

    def alarms(self, path, until=lambda found: True):
        """As `diagnostics`, each as its entry, its line and its severity."""

        def short(found):
            return [(d.get("code"), d["range"]["start"]["line"] + 1, d["severity"]) for d in found]

        return short(self.diagnostics(path, lambda found: until(short(found))))

    def width(self, text):
        codec, unit = CODECS[self.encoding]
        return len(text.encode(codec)) // unit

    def after(self, path, text):
        """The position after the first place where the buffer has `text`."""
        lines = (self.texts[path].partition(text)[0] + text).split("\n")
        assert text in self.texts[path]
        return {"line": len(lines) - 1, "character": self.width(lines[-1])}

    def at(self, method, path, text):
        document, position = {"uri": self.uri(path)}, self.after(path, text)
        return self.ask(f"textDocument/{method}", textDocument=document, position=position)

    def hover(self, path, text):
        found = self.at("hover", path, text)
        return found and found["contents"]["value"]

    def lenses(self, path):
        found = self.ask("textDocument/codeLens", textDocument={"uri": self.uri(path)})
        return [(each["range"]["start"]["line"] + 1, each["command"]) for each in found]

    def actions(self, path, start, end=None, **context):
        """The commands of the code actions, by title."""
        where = {"start": self.after(path, start), "end": self.after(path, end or start)}
        found = self.ask(
            "textDocument/codeAction",
            textDocument={"uri": self.uri(path)},
            range=where,
            context={"diagnostics": [], **context},
        )
        return {each["title"]: each["command"] for each in found}

    def run(self, command, **typed):
        """`typed` is what an editor with input boxes has asked for."""
        (task,) = command["arguments"]
        arguments = [task | {"typed": typed} if typed else task]
        self.ask("workspace/executeCommand", command=command["command"], arguments=arguments)


@contextlib.contextmanager
def editing(*folders, encoding="utf-16", env=None, **text_document):
    """The server must end by itself when it is told to, and must never have met a bug."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["agent-journal", "lsp"], cwd=folders[0], env=env, **pipes) as process:
        try:
            editor = Editor(process, folders[0], encoding)
            editor.capabilities = editor.ask(
                "initialize",
                workspaceFolders=[{"uri": each.as_uri(), "name": each.name} for each in folders],
                capabilities={
                    "general": {"positionEncodings": [encoding]},
                    "window": {"showDocument": {"support": True}},
                    "textDocument": text_document,
                },
            )["capabilities"]
            editor.notify("initialized")
            yield editor
            if process.returncode is None:
                editor.ask("shutdown")
                editor.stop()
            assert not [message for message in editor.messages if "a bug" in message]
        finally:
            process.kill()
