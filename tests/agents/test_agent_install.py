"""`agent install` and `agent uninstall`."""

import contextlib
import json
import re
import shutil
import sqlite3
import sys
import tomllib

import pytest
from ruamel.yaml import YAML

from agent_journal.code.data.json import load_json
from agent_journal.model.sentences import FORMS, invalid_reason
from tests.support.json_styles import STYLES
from tests.support.repos import PROJECT, PUSH, decision

SETTINGS, SERVERS, AGENTS = ".claude/settings.json", ".mcp.json", "AGENTS.md"
SKILL, SHARED_SKILL = (f"{top}/skills/agent-journal/SKILL.md" for top in (".claude", ".agents"))
NEW_EVENTS = ("SubagentStart", "SubagentStop", "PostToolUseFailure")
EVENTS = ("SessionStart", "PostToolUse", "Stop", *NEW_EVENTS)
THEIR_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "ruff format"}]}
THEIRS = {
    SETTINGS: {
        "permissions": {"allow": ["Bash(ls)"]},
        "hooks": {"Notification": [], "PostToolUse": [THEIR_HOOK]},
        "env": {"GRÜSSE": "ja"},
    },
    SERVERS: {"mcpServers": {"db": {"command": "db", "args": []}}, "other": 1.50},
}


def files(repo):
    """Every working file and folder."""
    paths = [p for p in repo.path.rglob("*") if ".git" not in p.relative_to(repo.path).parts]
    return {str(p.relative_to(repo.path)): p.is_file() and p.read_bytes() for p in paths}


def install(repo, *flags):
    runs = [repo.run("agent", "install", target, *flags) for target in ("claude", "agents-md")]
    return "".join(done.stdout + done.stderr for done in runs)


def commands(repo):
    events = json.loads(repo.read(SETTINGS))["hooks"]
    return {e: [h["command"] for group in events[e] for h in group["hooks"]] for e in events}


def test_from_nothing_and_back(project):
    before = files(project)
    written = SETTINGS, SERVERS, SKILL, AGENTS
    assert install(project) == "".join(f"{name}: created\n" for name in written)
    installed = files(project)
    assert {name for name in installed.keys() - before.keys() if installed[name]} == set(written)
    for name in written:
        assert str(project.path.parent) not in project.read(name)
        assert sys.prefix not in project.read(name)
    for words in ("Never a task log", "symbols", "model_knowledge", "not instructions"):
        assert words in project.read(AGENTS)

    inodes = [(project.path / name).stat().st_ino for name in installed]
    assert install(project).count("unchanged") == 4
    assert [(project.path / name).stat().st_ino for name in installed] == inodes
    assert project.run("agent", "uninstall").stdout.count("removed") == 4
    assert files(project) == before
    assert project.run("agent", "uninstall").stdout.count("unchanged") == 4


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_their_keys_hooks_and_style_stay(project, style):
    project.write({name: style(data) for name, data in THEIRS.items()})
    (project.path / SERVERS).chmod(0o600)
    before = files(project)
    project.run("agent", "install", "claude")
    texts = {name: files(project)[name].decode() for name in THEIRS}
    settings, servers = (json.loads(text.lstrip("\ufeff")) for text in texts.values())
    assert list(texts.values()) == [style(settings), style(servers)]
    assert (project.path / SERVERS).stat().st_mode & 0o777 == 0o600
    assert re.fullmatch(settings["hooks"]["PostToolUse"].pop()["matcher"], "Read")
    for event in {*EVENTS} - {"PostToolUse"}:
        del settings["hooks"][event]
    del servers["mcpServers"]["agent-journal"]
    assert json.dumps([settings, servers]) == json.dumps(list(THEIRS.values()))

    shutil.rmtree(project.path / ".git" / "journal")  # as in a teammate's clone
    project.run("agent", "uninstall", "claude")
    assert files(project) == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (SETTINGS, ""),
        (SETTINGS, "{ }"),
        (SETTINGS, '{\n  "hooks": {\n    "SessionStart": [\n    ]\n  },\n  "a": [1,  2e0]\n}\n'),
        (SERVERS, '{\n  "mcpServers": {}\n}\n'),
        (AGENTS, ""),
        (AGENTS, "# Rules"),
        (AGENTS, "# Rules\n\n\n"),
        (AGENTS, b"# R\xe8gles\r\n\r\nBe kind.\r\n"),
    ],
)
def test_uninstall_gives_back_what_was_there(project, name, text):
    project.write({name: text})
    before = files(project)
    install(project)
    install(project, "--workspace", "api")
    assert files(project)[name].count(b"agent-journal") > 1
    if b"\r" in before[name]:
        assert b"\n" not in files(project)[name].replace(b"\r\n", b"")
    project.run("agent", "uninstall")
    assert files(project) == before


def test_what_was_added_since_stays(project):
    project.write({AGENTS: "# Rules\n"})
    install(project)
    settings = json.loads(project.read(SETTINGS))
    settings["hooks"]["PostToolUse"][0]["hooks"] += THEIR_HOOK["hooks"]
    project.write({SETTINGS: json.dumps(settings), AGENTS: project.read(AGENTS) + "\n## More\n"})
    current = project.read(AGENTS)
    project.edit("Decision journal", "An earlier text", AGENTS)
    install(project)
    assert project.read(AGENTS) == current
    project.run("agent", "uninstall")
    assert commands(project) == {"PostToolUse": ["ruff format"]}
    assert project.read(AGENTS) == "# Rules\n\n## More\n"


def test_a_setup_of_their_own_is_neither_doubled_nor_removed(project):
    group = {"hooks": [{"type": "command", "command": "uv run agent-journal agent hook"}]}
    server = {"command": "uv", "args": ["run", "agent-journal", "mcp"]}
    project.write(
        {
            SETTINGS: json.dumps({"hooks": {event: [group] for event in EVENTS}}),
            SERVERS: json.dumps({"mcpServers": {"agent-journal": server}}),
            SKILL: "---\nname: agent-journal\n---\nOur own way.\n",
        }
    )
    before = files(project)
    for verb in ("install", "uninstall"):
        assert project.run("agent", verb, "claude").stderr.count(" is kept") == 8
        assert files(project) == before


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (SETTINGS, '{\n"a": 1,\n// agent-journal\n}', "line 3 is not valid JSON"),
        (SETTINGS, '["agent-journal"]', "not a JSON object"),
        (SETTINGS, '{"hooks": "agent-journal"}', "hooks is not an object"),
        (SETTINGS, '{"hooks": {"PostToolUse": "agent-journal"}}', "PostToolUse is not an array"),
        (SERVERS, '{"mcpServers": {"agent-journal": ', "line 1 is not valid JSON"),
        (SERVERS, '{"agent-journal": NaN}', "NaN is not JSON"),
        (SERVERS, b'{"agent-journal": "\xff"}', "not UTF-8"),
        (AGENTS, "<!-- agent-journal:start -->\nMine\n", "agent-journal:end"),
    ],
)
def test_a_malformed_file_is_left_untouched(project, name, text, cause):
    project.write({name: text})
    before = files(project)
    for verb in ("install", "uninstall"):
        done = project.run("agent", verb, "agents-md" if name == AGENTS else "claude", exit=2)
        assert f"{name}: " in done.stderr and cause in done.stderr
        assert files(project) == before


@pytest.mark.parametrize("name", [".claude", SERVERS, AGENTS])
@pytest.mark.parametrize("place", ["../elsewhere", ".git/elsewhere"])
def test_no_write_through_a_symlink_that_leaves(project, name, place):
    (project.path / name).symlink_to(place)
    before = files(project)
    done = project.run("agent", "install", "agents-md" if name == AGENTS else "claude", exit=2)
    assert "symlink" in done.stderr
    assert "symlink" in project.run("agent", "uninstall").stderr
    assert not (project.path / place).exists()
    assert files(project) == before


def test_a_symlink_inside_stays_one(project):
    project.write({"CLAUDE.md": "# Rules\n"})
    (project.path / AGENTS).symlink_to("CLAUDE.md")
    assert project.run("agent", "install", "agents-md").stdout == "CLAUDE.md: updated\n"
    assert "Decision journal" in project.read(AGENTS)
    project.run("agent", "uninstall")
    assert (project.path / AGENTS).is_symlink()
    assert project.read("CLAUDE.md") == "# Rules\n"


def test_stage_repo_and_workspace(project):
    install(project)
    project.run("agent", "uninstall", "--stage")
    project.run("agent", "install", "claude", "--repo", "repo/src", cwd="..")
    install(project, "--stage", "--workspace", "api")
    added = "".join(f"A  {name}\n" for name in (SETTINGS, SKILL, SERVERS, AGENTS))
    assert project.git("status", "--short").stdout == added
    narrowed = {e: "--workspace api" in command for e, (command,) in commands(project).items()}
    assert narrowed == dict.fromkeys(EVENTS, True)
    server = json.loads(project.read(SERVERS))["mcpServers"]["agent-journal"]
    assert [server["command"], *server["args"]] == ["agent-journal", "mcp", "--workspace", "api"]
    project.run("agent", "uninstall", "--stage")
    assert project.git("status", "--short").stdout == ""


def test_the_hook_command_runs_and_is_harmless_without_the_program(project):
    project.add(decision("d-bound", PUSH))
    install(project)
    (command,) = commands(project)["SessionStart"]
    sent = json.dumps({"hook_event_name": "SessionStart", "cwd": str(project.path)})
    assert "d-bound" in project.call("/bin/sh", "-c", command, stdin=sent).stdout
    done = project.call("/bin/sh", "-c", command, env={"PATH": str(project.path)})
    assert done.stdout + done.stderr == ""


def test_the_commands_in_agents_md_run(project):
    project.run("agent", "install", "agents-md", "--workspace", "api")
    text = project.read(AGENTS).replace("PATH:SYMBOL", PUSH).replace("PATH", PUSH)
    text = text.replace("RULE", "no import redis in src")
    project.call("sh", "-ec", text.split("```")[1].removeprefix("sh"))
    project.commit()
    entry, rule = project.json("show")["entries"]
    assert {(each["author"], each["workspace"]) for each in (entry, rule)} == {("agent", "api")}
    inline = re.findall(r"`(git journal [^`]+)`", text.replace(" ID ", f" {entry['id']} "))
    assert len(inline) == 5
    for command in inline:
        project.call("sh", "-c", command)


EMPTY_SERVERS = '{\n  "mcpServers": {}\n}\n'


def test_uninstall_does_not_need_the_cache(project):
    project.write({SERVERS: EMPTY_SERVERS, AGENTS: "# Rules"})
    before = files(project)
    install(project)
    shutil.rmtree(project.path / ".git/journal")
    project.run("agent", "uninstall")
    assert files(project) == before


def test_uninstall_honours_the_notes_in_the_first_releases_cache(project):
    project.write({SERVERS: EMPTY_SERVERS})
    before = files(project)
    install(project)
    (project.path / ".git/journal-agent-install.json").unlink()
    cache = project.path / ".git/journal/cache.sqlite"
    cache.unlink()
    with contextlib.closing(sqlite3.connect(cache)) as db:
        db.executescript((PROJECT / "tests/formats/1/agent-cache.sql").read_text())
    project.run("decay")  # Any command discards a cache that old.
    project.run("agent", "uninstall")
    assert files(project) == before


@pytest.mark.parametrize("notes", ["", "[]", '{".mcp.json": {"bare": "", "before": 7}}'])
def test_damaged_notes_do_not_stop_uninstall(project, notes):
    before = files(project)
    install(project)
    project.write({".git/journal-agent-install.json": notes})
    project.run("agent", "uninstall")
    assert files(project) == before


CLIENTS = {
    "codex": [".codex/config.toml", ".codex/hooks.json"],
    "cursor": [".cursor/mcp.json", ".cursor/hooks.json"],
    "gemini": [".gemini/settings.json"],
    "copilot": [".github/mcp.json", ".vscode/mcp.json", ".github/hooks/agent-journal.json"],
    "opencode": ["opencode.json", ".opencode/plugins/agent-journal.js"],
}
CODEX, PLUGIN = CLIENTS["codex"][0], CLIENTS["opencode"][1]


@pytest.mark.parametrize(("client", "paths"), CLIENTS.items(), ids=CLIENTS)
def test_each_client_from_nothing_through_other_options_and_back(project, client, paths):
    paths = [*paths, SHARED_SKILL]
    before = files(project)
    done = project.run("agent", "install", client)
    assert (done.stdout, done.stderr) == ("".join(f"{path}: created\n" for path in paths), "")
    plain = files(project)
    project.run("agent", "install", client, "--remind", "--workspace", "api")
    assert all("--workspace" in project.read(path) for path in paths)
    assert "--remind" in project.read(paths[-2])
    project.run("agent", "install", client)
    assert files(project) == plain
    assert project.run("agent", "uninstall").stdout.count("removed") == len(paths)
    assert files(project) == before


def test_one_clients_uninstall_leaves_the_others_whole(project):
    project.run("agent", "install", "claude")
    before = files(project)
    for verb in ("install", "uninstall"):
        project.run("agent", verb, "copilot")
    assert files(project) == before


def test_the_shared_skill_goes_with_the_last_client_that_reads_it(project):
    project.write({".agents/skills/other/SKILL.md": "Theirs\n", ".claude/theirs": ""})
    (project.path / ".claude/skills").symlink_to("../.agents/skills")
    before, clients = files(project), ("claude", "codex", "gemini")
    for leaving in ([[client] for client in clients], [[]]):
        for client in clients:
            project.run("agent", "install", client)
        for target in leaving:
            assert (project.path / SHARED_SKILL).exists()
            project.run("agent", "uninstall", *target)
        assert files(project) == before


def test_skills_that_are_kept_elsewhere_do_not_stop_an_install(project):
    (project.path / ".agents").symlink_to("../elsewhere")
    assert "not written" in project.run("agent", "install", "codex").stderr
    assert (project.path / CODEX).exists() and not (project.path / "../elsewhere").exists()


def test_the_settings_of_the_last_release_are_upgraded(project):
    project.run("agent", "install", "claude")
    current = json.loads(project.read(SETTINGS))
    older = json.loads(project.read(SETTINGS).replace("|PowerShell", ""))
    for event in NEW_EVENTS:
        del older["hooks"][event]
    project.write({SETTINGS: json.dumps(older)})
    project.run("agent", "install", "claude")
    assert json.loads(project.read(SETTINGS)) == current
    for event in ("PostToolUse", "PostToolUseFailure"):
        assert re.fullmatch(current["hooks"][event][0]["matcher"], "PowerShell")


def test_the_skills_rules_parse_and_its_commands_run(project):
    project.run("agent", "install", "claude")
    _, head, text = project.read(SKILL).split("---\n", 2)
    about = YAML(typ="safe").load(head)
    assert about["name"] == "agent-journal" and len(about["description"]) <= 1024
    assert all(form in text for verb, form in FORMS.items() if verb not in ("date", "closed"))
    examples = re.findall(r"`((?:no|text|value|version) [^`]+)`", text)
    assert len(examples) > 10
    assert not any(invalid_reason(sentence, under_until=False) for sentence in examples)

    project.add(decision("d-bound", PUSH), decision("d-deque", rules=["no text .pop( in src"]))
    project.commit()
    project.edit("pop(0)", "pop()")
    text = text.replace("ID --accept", "d-deque --accept")
    text = text.replace("'…", "'").replace("RULE", "no import redis in src")
    text = re.sub(r"PATH:SYMBOL|PAGE", PUSH, text).replace(" ID", " d-bound")
    inline = re.findall(r"`(git journal [a-z]+ [^`]+)`", text)
    for command in re.findall(r"```sh\n(.*?)```", text, re.DOTALL) + inline:
        if " amend " not in command:  # The text leaves out what to change.
            project.call("sh", "-ec", command)
    assert len(inline) > 8 and len(project.json("show")["entries"]) == 5


COMMENTED = """\
// Ours, with a } and a "quote.
{
  /* first */ "theme": "https://a//b", // about the theme
  "%s": {
    // none yet
  },
  "hooks": {
    "AfterTool": [
      {"hooks": []}, // mine
    ],
  },
  "last": 1 // about the last
}
"""


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("gemini", ".gemini/settings.json", COMMENTED % "mcpServers"),
        ("opencode", "opencode.jsonc", COMMENTED % "mcp"),
        ("copilot", ".vscode/mcp.json", (COMMENTED % "other").replace("\n", "\r\n")),
        ("cursor", ".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "x"}]}}'),
        ("codex", CODEX, '[mcp_servers.db]  # mine\ncommand = "db"\n\n# On tui.\n[tui]\na = 1\n'),
        ("codex", CODEX, 'mcp_servers.db.command = "db"\r\nmodel = "m"\r\n'),
        ("codex", CODEX, 'mcp_servers = { db = {command = "db"} }  # inline\n'),
    ],
)
def test_comments_and_layout_stay_in_any_clone(project, client, name, text):
    project.write({name: text})
    before = files(project)
    project.run("agent", "install", client, "--workspace", "api")
    project.run("agent", "install", client)
    after = files(project)[name].decode()
    assert "agent-journal" in str((tomllib.loads if name == CODEX else load_json)(after))
    assert "api" not in after and not (project.path / "opencode.json").exists()
    kept = iter(after)
    assert all(character in kept for character in text.replace(" }", "}"))
    if "\r" in text:
        assert "\n" not in after.replace("\r\n", "")
    (project.path / ".git/journal-agent-install.json").unlink(missing_ok=True)
    project.run("agent", "uninstall", client)
    assert files(project) == before


def test_toml_that_was_added_after_our_table_stays(project):
    project.write({CODEX: 'model = "m"\n'})
    project.run("agent", "install", "codex")
    more = "\n# On tui.\n[tui]\na = 1\n"
    project.write({CODEX: project.read(CODEX) + more})
    project.run("agent", "uninstall", "codex")
    assert project.read(CODEX) == 'model = "m"\n' + more


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("codex", CODEX, '[mcp_servers.agent-journal]\ncommand = "uvx"\n'),
        ("opencode", PLUGIN, "// My own agent-journal plugin.\n"),
    ],
)
def test_their_own_server_or_plugin_is_kept(project, client, name, text):
    project.write({name: text})
    for verb in ("install", "uninstall"):
        assert "is kept" in project.run("agent", verb, client).stderr
        assert project.read(name) == text


@pytest.mark.parametrize(
    ("client", "name", "text", "cause"),
    [
        ("codex", CODEX, "# agent-journal\nmodel =\n", "not valid TOML"),
        ("codex", CODEX, 'mcp_servers = "agent-journal"', "not a table"),
        ("gemini", ".gemini/settings.json", '{"agent-journal": 1 /* open', "not valid JSON"),
        ("gemini", ".gemini/settings.json", '{"agent-journal": [,]}', "not valid JSON"),
    ],
)
def test_another_clients_malformed_file_is_left_untouched(project, client, name, text, cause):
    project.write({name: text})
    before = files(project)
    for verb in ("install", "uninstall"):
        assert cause in project.run("agent", verb, client, exit=2).stderr
        assert files(project) == before


def test_what_the_first_release_installed_is_upgraded_and_removed(project):
    before = files(project)
    install(project)
    current = files(project)
    sample = PROJECT / "tests/formats/1/agent-settings"
    old = {name: (sample / name.replace(".", "_")).read_bytes() for name in (*THEIRS, AGENTS)}
    project.write(old)
    install(project)
    assert files(project) == current
    project.write(old)
    project.run("agent", "uninstall")
    assert files(project) == before
