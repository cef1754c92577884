"""`environment` anchors: is the toolchain on PATH the one that was observed?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.checks.context import Context
from agent_journal.checks.records import RecordCitation, cited
from agent_journal.model.findings import Reason, Verdict
from agent_journal.model.records import Citation, Record

if TYPE_CHECKING:
    from agent_journal import results


class EnvironmentAnchor(RecordCitation):
    needs_machine = True
    is_opt_in = False

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        from agent_journal.checks import toolchain

        observation = cited(context, entry, citation.ref, "observation")
        if isinstance(observation, Verdict):
            return observation
        if observation.kind != "environment":
            detail = f"{observation.id} is a {observation.kind}, not an environment"
            return Verdict(Reason.OBSERVATION, detail)

        def shown(interpreter: str, version: str) -> toolchain.Environment:
            return toolchain.Environment(*map(context.toolchain.portable, (interpreter, version)))

        then = shown(observation.data["interpreter"], observation.data["version"])
        tool = toolchain.tool_of(then.interpreter)
        if tool is None:
            return Verdict(Reason.UNKNOWN_TOOL, f"no probe is known for {then.interpreter}")
        now = context.toolchain.probe(tool)
        facts: results.Facts = {
            "recorded": then.to_json(),
            "current": now.to_json() if now else None,
            "advisory": True,
        }
        if now is None:
            return Verdict(
                Reason.TOOL_ABSENT, f"was {' '.join(then)}; no {tool} is on PATH", facts=facts
            )
        if not now.version:
            return Verdict(Reason.PROBE_FAILED, f"{now.interpreter} did not give its version")
        pin = citation.pin
        accepted = [then, shown(pin.interpreter, pin.version)] if pin else [then]
        if any(toolchain.same(environment, now) for environment in accepted):
            return Verdict(Reason.SAME_ENVIRONMENT, f"still {' '.join(now)}")
        detail = f"was {' '.join(then)}, is now {' '.join(now)}"
        return Verdict(Reason.ENVIRONMENT_CHANGED, detail, facts=facts)
