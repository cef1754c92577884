"""The protocol: which buffer belongs to which repository, when to check, and the commands.

All work is done on one thread. Each repository has another that only waits for changes on disk.
Whatever is put off is a task and never a timer, since asyncio cancels only tasks when the editor
leaves. A timer could fire after that, and start a watch that keeps the process from ending.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from agent_journal._version import __version__
from agent_journal.check.watch import Watcher, watch_state
from agent_journal.git.repository import checkout_around
from agent_journal.lsp import display, records
from agent_journal.lsp.checkout import Buffer, Checkout
from agent_journal.lsp.display import Task
from agent_journal.model import refs
from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.kinds import JOURNAL_FOLDER, KINDS, in_journal
from agent_journal.model.records import Json
from agent_journal.output.markdown import plain
from agent_journal.record import editor, new_records, reaffirm
from agent_journal.record.request import Request, as_texts
from agent_journal.session import Session
from agent_journal.store import files, yaml_text

DEBOUNCE_SECONDS = 0.15


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls's incremental sync corrupts a text that holds a form feed or U+2028.
        super().__init__("agent-journal", __version__, types.TextDocumentSyncKind.Full)
        self.repo: str | None = None  # these two are the command's options
        self.journal_workspace: str | None = None
        self.checkouts: dict[str, Checkout] = {}  # by root
        self.open: dict[str, tuple[Checkout, Buffer]] = {}  # by URI
        self.drafts: dict[str, Task] = {}  # by path
        self._checks_due: dict[Checkout, asyncio.Task[None]] = {}
        self._watches: dict[Checkout, asyncio.Task[None]] = {}
        self._shown: dict[Checkout, set[str]] = defaultdict(set)  # the URIs that have diagnostics
        self._failures: set[str] = set()

    def attach(self, uri: str, content: str) -> None:
        """git is run only in the editor's folders, and not wherever a file is looked at."""
        file = Path(os.path.realpath(to_fs_path(uri) or "")) if uri.startswith("file:") else None
        if not file or not (root := checkout_around(str(file.parent))):
            return
        uris = filter(None, self.workspace.folders or [self.workspace.root_uri])
        folders = [Path(each).resolve() for each in (self.repo, *map(to_fs_path, uris)) if each]
        is_served = any(f.is_relative_to(root) or Path(root).is_relative_to(f) for f in folders)
        if (is_served or not folders) and ".git" not in file.relative_to(root).parts:
            checkout = self.checkouts.setdefault(root, Checkout(root, self.journal_workspace))
            encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
            buffer = Buffer(uri, file.relative_to(root).as_posix(), content, encoding)
            checkout.buffers[buffer.path], self.open[uri] = buffer, (checkout, buffer)
            self.schedule(checkout)

    def schedule(self, checkout: Checkout) -> None:
        """Check once the user has stopped typing."""

        async def check_soon() -> None:
            await asyncio.sleep(DEBOUNCE_SECONDS)
            self._publish(checkout)

        if checkout in self._checks_due:
            self._checks_due[checkout].cancel()
        self._checks_due[checkout] = asyncio.create_task(check_soon())

    def stop_checking(self) -> None:
        for task in (*self._checks_due.values(), *self._watches.values()):
            task.cancel()

    def current(self, document: types.TextDocumentIdentifier) -> tuple[Checkout, Buffer] | None:
        """A document with its findings up to date; None where there is no journal to ask."""
        if found := self.open.get(document.uri):
            with self._guard(found[0]):
                found[0].refresh()
                return found if found[0].has_journal else None
        return None

    def say(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(level, plain(f"journal: {message}")))

    def show(self, uri: str) -> None:
        client = self.client_capabilities.window
        if client and client.show_document and client.show_document.support:
            self.window_show_document(types.ShowDocumentParams(uri, take_focus=True))
        else:
            self.say(f"open {to_fs_path(uri)}")

    @contextlib.contextmanager
    def _guard(self, checkout: Checkout) -> Iterator[None]:
        """git may be halfway through something. A failure is told once, and not after each key."""
        try:
            yield
        except Exception as error:
            checkout.is_stale = True
            cause = str(error) if isinstance(error, JournalError | OSError) else f"a bug: {error!r}"
            if cause not in self._failures:
                self._failures.add(cause)
                self.say(f"{checkout.root} could not be checked: {cause}", types.MessageType.Error)

    def _publish(self, checkout: Checkout) -> None:
        with self._guard(checkout):
            checkout.refresh()
            found = display.diagnostics(checkout)
            opened = (buffer.uri for buffer in checkout.buffers.values())
            for uri in {*self._shown[checkout], *found, *opened}:
                version = self.workspace.get_text_document(uri).version
                shown = types.PublishDiagnosticsParams(uri, found.get(uri, []), version)
                self.text_document_publish_diagnostics(shown)
            self._shown[checkout] = set(found)
            if checkout not in self._watches:
                self._watches[checkout] = asyncio.create_task(self._watch(checkout))

    async def _watch(self, checkout: Checkout) -> None:
        """As `watch` does: arm first and look second, so that no change falls between the two."""
        state = watch_state(checkout.session, checkout.view)
        client = self.client_capabilities.workspace
        # The watcher is closed first. That wakes the thread, for which the pool then waits.
        with ThreadPoolExecutor(1) as thread, contextlib.closing(Watcher(state)) as watcher:
            while True:
                watcher.arm(armed := state)
                checkout.is_stale = True
                self._publish(checkout)
                if client and client.code_lens and client.code_lens.refresh_support:
                    self.workspace_code_lens_refresh(None)
                with self._guard(checkout):
                    state = watch_state(checkout.session, checkout.view)
                if armed.covers(state):
                    await asyncio.wrap_future(thread.submit(watcher.wait))


server = Server()


def serve(repo: str | None, workspace: str | None) -> None:
    """Serve until the editor sends `exit`, or closes stdin."""
    server.repo, server.journal_workspace = repo, workspace
    # The thread that reads stdin cannot be interrupted, and every write is atomic.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes what it is given
        server.start_io(stdout=output)
    for checkout in server.checkouts.values():
        checkout.closing.close()


def _offer_in_records(*, dynamically: bool) -> None:
    """Where an editor can be told to, it asks for completion and "go to" in records alone. In code,
    their keys then stay with the language's own server."""
    able = server.client_capabilities.text_document or types.TextDocumentClientCapabilities()
    options = {"documentSelector": [{"pattern": f"**/{JOURNAL_FOLDER}/**/*"}]}
    for method, client, handler in (
        (types.TEXT_DOCUMENT_COMPLETION, able.completion, records.complete),
        (types.TEXT_DOCUMENT_DEFINITION, able.definition, records.go_to),
    ):
        if bool(client and client.dynamic_registration) == dynamically:
            server.feature(method)(partial(_in_record, handler))
            if dynamically:
                registration = types.Registration(method, method, options)
                server.client_register_capability(types.RegistrationParams([registration]))


# pygls announces, for all files, the features that it has once `initialize` is handled.
server.feature(types.INITIALIZE)(lambda _: _offer_in_records(dynamically=False))
server.feature(types.SHUTDOWN)(lambda _: server.stop_checking())
server.feature(types.INITIALIZED)(lambda _: _offer_in_records(dynamically=True))


@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
    for document in server.workspace.text_documents.values():
        if document.uri not in server.open:
            server.attach(document.uri, document.source)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    server.attach(params.text_document.uri, params.text_document.text)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    if found := server.open.get(params.text_document.uri):
        found[1].text = params.content_changes[-1].text
        server.schedule(found[0])


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    if found := server.open.get(params.text_document.uri):
        found[0].is_stale = True
        server.schedule(found[0])


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    if found := server.open.pop(params.text_document.uri, None):
        found[0].buffers.pop(found[1].path, None)
        server.schedule(found[0])


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    current = server.current(params.text_document)
    return display.hover(*current, params.position.line + 1) if current else None


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
def _lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
    current = server.current(params.text_document)
    return display.lenses(*current) if current else []


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
def _actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    current = server.current(params.text_document)
    actions = list(display.actions(*current, params.range, is_asked)) if current else []
    own = os.path.realpath(to_fs_path(params.text_document.uri) or "")
    # An editor may not send a draft to this server, so other files offer the newest one too.
    if own in server.drafts or (server.drafts and is_asked):
        draft = own if own in server.drafts else list(server.drafts)[-1]
        actions.append(display.finishing(server.drafts[draft].root, draft))
    return actions


def _in_record(
    answer: Callable[[Checkout, Buffer, types.Position], object],
    params: types.CompletionParams | types.DefinitionParams,
) -> object:
    current = server.current(params.text_document)
    return answer(*current, params.position) if current and in_journal(current[1].path) else None


# The commands. Nothing else in the server writes to the journal.


@server.command(display.OPEN)
def _open_entry(task: Task) -> None:
    server.show(server.checkouts[task.root].uri(task.path))


@server.command(display.WRITE)
def _start_writing(task: Task) -> None:
    """What was typed and is refused goes into a draft, and so is not lost."""
    if not (task.typed and _write(task, lambda: dict(task.typed))):
        draft = os.path.realpath(editor.new_draft(server.checkouts[task.root].session.repo))
        files.replace(draft, _draft_text(task).encode())
        server.drafts[draft] = task
        server.show(Path(draft).as_uri())


def _draft_text(task: Task) -> str:
    """What the task needs is typed into a file, since the protocol has no prompt."""
    how = f'Fill this in, save it, and run the code action "{display.FINISH_TITLE}".'
    if not task.id:
        return editor.template(KINDS["decision"], {**task.typed, editor.CITE: task.refs}, [], how)
    note = yaml_text.emitted(task.typed) if task.typed else "note: \n"
    return f"# {how}\n# What did you look at, and why does {task.id} still stand?\n{note}"


@server.command(display.FINISH)
def _finish_draft(draft: Task) -> None:
    task = server.drafts.get(draft.path)
    if task and _write(task, lambda: editor.keys_in(draft.path)):
        del server.drafts[draft.path]
        os.unlink(draft.path)


def _write(task: Task, typed: Callable[[], Json]) -> bool:
    """Whether it was written. The user is told either way."""
    checkout = server.checkouts[task.root]
    try:
        checkout.is_stale = True  # A file may have been saved this moment.
        checkout.refresh()
        path, said = _carry_out(checkout, task, typed())
    except (JournalError, OSError) as error:
        server.say(str(error), types.MessageType.Error)
        return False
    server.say("; ".join(said))
    if not task.id:
        server.show(checkout.uri(path))
    return True


def _carry_out(checkout: Checkout, task: Task, typed: Json) -> tuple[str, list[str]]:
    """Do what `record` or `reaffirm` does. Gives the path that was written, and what to say."""
    cited = task.refs if task.id else [r for r in as_texts(typed.pop(editor.CITE, task.refs)) if r]
    for path in {task.path, *(path for ref in cited for path in refs.cited_paths(ref, ""))}:
        buffer = checkout.buffers.get(path)
        if buffer and checkout.unsaved(path, buffer.text) is not None:
            raise UsageError(f"save {path} first: only saved code is pinned")
    with Session(task.root, task.workspace or checkout.workspace, cwd=task.root) as session:
        if task.id:
            request = reaffirm.RepinRequest(ref=cited[0], follow=len(cited) > 1)
            note = str(typed.get("note") or "")
            (act,) = reaffirm.reaffirm(session, [task.id], note, request, None, stage=False)
            return act["path"], [f"reaffirmed {task.id}", *act["warnings"]]
        kind = str(typed.pop("kind", "decision"))
        filled = {key: value for key, value in typed.items() if any(as_texts(value))}
        entry = new_records.record(session, kind, (), Request(filled, cited), stage=False)
        return entry["path"], [f"recorded {entry['id']}", *entry["warnings"]]
