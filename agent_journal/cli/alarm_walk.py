"""`reaffirm --interactive`: a walk through the alarms."""

from __future__ import annotations

from collections.abc import Sequence

import click

from agent_journal.check import text as check_text
from agent_journal.cli import printing
from agent_journal.cli.options import open_journal, open_session
from agent_journal.model.errors import EXIT_DAMAGED, UsageError
from agent_journal.model.records import Record
from agent_journal.output import terminal
from agent_journal.record import text as record_text
from agent_journal.record.reaffirm import Alarm, Reaffirmation, RepinRequest, alarmed_entries
from agent_journal.session.view import describe_entry


class AlarmWalk:
    """It asks one question for each alarm, and writes one act for each entry."""

    def __init__(self, note: str | None, author: str | None, stage: bool) -> None:
        self._note = note if note and note.strip() else None
        self._last_note = ""
        self._author = author
        self._stage = stage
        self._total = self._seen = self._settled = 0
        self._has_quit = False

    def run(self, entry_ids: Sequence[str]) -> int:
        with open_session() as session:
            entries = alarmed_entries(session, entry_ids)
            problems = session.problems(session.current_journal)
        printing.print_warnings(problems, problems["damage"])
        self._total = sum(number for _, number in entries)
        for entry, _ in entries:
            if not self._has_quit:
                self._visit(entry)
        printing.print_plain(record_text.alarms_settled(self._settled, self._total))
        return EXIT_DAMAGED if problems["damage"] else 0

    def _visit(self, listed: Record) -> None:
        """One session shows the code and pins it, so an edit made meanwhile raises a new alarm."""
        with open_session() as session:
            view = session.current_journal
            entry = view.lifecycle.get(listed.workspace, listed.id)
            if entry is None or view.lifecycle.retired(entry):
                return
            reaffirmation = Reaffirmation(session, entry)
            alarms = reaffirmation.alarms()
            if alarms:
                printing.print_rendered(
                    record_text.entry_to_settle, describe_entry(view.lifecycle, entry), wrap=True
                )
            self._ask_about(reaffirmation, alarms, entry)
            if reaffirmation.changes:
                note = None if reaffirmation.in_place else self._note or self._ask_for_note()
                result = reaffirmation.write(note, self._author, self._stage)
                self._settled += len(reaffirmation.changes)
                printing.print_plain(f"reaffirmed {terminal.safe(entry.id)}")
                printing.print_warnings(result)
        if alarms:
            print()

    def _ask_about(self, reaffirmation: Reaffirmation, alarms: list[Alarm], entry: Record) -> None:
        for index, alarm in enumerate(alarms):
            self._seen += 1
            printing.print_rendered(record_text.alarm_to_settle, alarm.shown, wrap=True)
            answer = self._settle(reaffirmation, alarm, entry)
            if answer in ("s", "q"):
                self._seen += len(alarms) - index - 1
                self._has_quit = answer == "q"
                return

    def _settle(self, reaffirmation: Reaffirmation, alarm: Alarm, entry: Record) -> str:
        """Ask until the alarm is settled or passed over. Gives the last answer."""
        choices = record_text.alarm_choices(alarm.shown, can_stand=alarm.stands is not None)
        place = f"({self._seen}/{max(self._seen, self._total)})"
        question = (
            f"{place} {record_text.alarm_question(alarm.shown, choices)} [{','.join(choices)}]"
        )
        while True:
            answer = _ask(question, "? ")[:1].lower()
            if answer in ("n", "s", "q"):
                return answer
            if answer == "e":
                explained = open_journal(entry.workspace).explain(entry.id)
                printing.print_rendered(check_text.explain, explained, wrap=True)
            elif answer not in choices or answer == "?":
                printing.print_rendered(record_text.alarm_help, choices)
            elif request := _request(answer, alarm):
                try:
                    reaffirmation.decide([alarm.finding], request)
                except UsageError as error:
                    terminal.complain("error", str(error))
                else:
                    return answer

    def _ask_for_note(self) -> str:
        while not (note := _ask("What did you look at", "? ", self._last_note)):
            printing.print_plain("The note tells the next reader why.")
        self._last_note = note
        return note


def _request(answer: str, alarm: Alarm) -> RepinRequest | None:
    if answer == "t":
        what = "The new sentence" if alarm.finding.citation.is_rule else "The new ref"
        to = _ask(f"{what} (empty to go back)", ": ")
        return RepinRequest(to=to) if to else None
    return RepinRequest(drop=True) if answer == "d" else alarm.stands


def _ask(question: str, end: str, default: str = "") -> str:
    typed = click.prompt(question, default, prompt_suffix=end, show_default=bool(default))
    return str(typed).strip()
