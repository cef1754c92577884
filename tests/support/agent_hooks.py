"""Payloads in the shape of Claude Code's hook input, and what `agent hook` answers."""

import json


def payload(repo, event, **more):
    base = {"session_id": "s1", "transcript_path": "/t.jsonl", "cwd": str(repo.path)}
    return base | {"hook_event_name": event} | more


def start(repo, source="startup", **more):
    return payload(repo, "SessionStart", source=source, **more)


def use(repo, path="src/queue.py", tool="Read", event="PostToolUse", **more):
    key = "notebook_path" if tool == "NotebookEdit" else "file_path"
    given = {key: str(repo.path / path)}
    return payload(repo, event, tool_name=tool, tool_input=given, tool_use_id="t1") | more


def answer(repo, sent, *flags):
    """The hook runs outside the repository: only the payload counts."""
    done = repo.run("agent", "hook", *flags, stdin=json.dumps(sent), cwd="..")
    assert done.stderr == ""
    return json.loads(done.stdout or "{}")


def told(repo, sent, *flags):
    """The context that the hook adds."""
    reply = answer(repo, sent, *flags)
    if not reply:
        return ""
    context = reply["hookSpecificOutput"]["additionalContext"]
    output = {"hookEventName": sent["hook_event_name"], "additionalContext": context}
    assert reply == {"hookSpecificOutput": output}
    assert 0 < len(context.encode("utf-16-le")) // 2 < 10_000
    return context


def told_at_stop(repo, *flags, **more):
    """Why the hook sends the agent back to work."""
    reply = answer(repo, payload(repo, "Stop", stop_hook_active=False) | more, *flags)
    assert reply in ({}, {"decision": "block", "reason": reply.get("reason")})
    return reply.get("reason", "")


def ids(context):
    return [line.split()[1] for line in context.split("\n") if line.startswith("- ")]
