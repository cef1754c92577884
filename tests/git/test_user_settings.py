"""What a user has set in git, or marked in its index, changes no answer."""

import pytest

from tests.support.repos import PUSH, QUEUE, Repo, decision, ruled

FLAGS = ["--assume-unchanged", "--skip-worktree"]
SETTINGS = {
    "log.showSignature": "true",
    "log.showRoot": "false",
    "log.follow": "true",
    "log.decorate": "full",
    "log.diffMerges": "combined",
    "i18n.logOutputEncoding": "UTF-16",
    "format.pretty": "oneline",
    "color.ui": "always",
    "core.abbrev": "5",
    "diff.renames": "copies",
    "diff.orderFile": "missing",
    "diff.external": "false",
    "status.branch": "true",
    "status.showUntrackedFiles": "no",
}
SIGNER = """#!/bin/sh
cat >/dev/null
case "$*" in *--verify*) echo "gpg: Good signature" >&2; exit ;; esac
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\nx\\n-----END PGP SIGNATURE-----\\n'
"""


def test_settings_for_log_diff_and_status_change_no_answer(repo, tmp_path):
    repo.write({"../gpg": SIGNER, "README.md": "Call `backoff()` in `src/queue.py`.\n"})
    (tmp_path / "gpg").chmod(0o755)
    repo.git("config", "gpg.program", tmp_path / "gpg")
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "user.name", "Zoë")
    repo.commit({"src/queue.py": QUEUE, "adr/0001-a.md": "# Wait\n\n## Decision\n\n`backoff`.\n"})
    repo.add(decision("d", PUSH))
    repo.commit()
    repo.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()").replace("backoff", "b")}, "Süß")
    commands = ["explain d", "scan", "diff HEAD~", "import adr --dry-run", "decay --changed"]

    def answers():
        return [repo.text(*command.split()) for command in commands]

    plain = answers()
    assert "Zoë" in plain[0] and "Süß" in plain[0] and "backoff" in plain[1]
    for setting in SETTINGS.items():
        repo.git("config", *setting)
    repo.call("rm", "-r", ".git/journal")
    assert answers() == plain
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Zoë" in repo.text("explain", "d", env=ascii_locale, fresh=True)


def test_no_repository_is_told_from_a_broken_one_in_any_language(project, tmp_path):
    german = {"LC_ALL": "C.UTF-8", "LANGUAGE": "de"}
    assert "not in a git repository" in Repo(tmp_path).run("decay", env=german, exit=2).stderr
    project.write({".git/config": "["})
    assert "git cannot open" in project.run("decay", env=german, exit=2).stderr


@pytest.mark.parametrize("flag", FLAGS)
def test_an_edit_that_git_is_told_to_overlook_is_checked(project, flag):
    odd = 'src/"a\nb\\.py'
    (project.path / "src/link").symlink_to("queue.py")
    project.commit({odd: "x = 1\n"})
    project.add(decision("d", PUSH), ruled("c", "no import redis in src"))
    project.commit()
    project.git("update-index", flag, "src/queue.py", "src/link", odd)
    assert project.verdicts("--changed") == []
    project.edit("pop(0)", "pop()")
    project.write({odd: "import redis\n"})
    for mode in ("--changed", "--worktree"):
        assert sorted(status for status, _ in project.verdicts(mode)) == ["drifted", "failing"]


@pytest.mark.parametrize(("flag", "alarms"), [(FLAGS[0], ["failing"]), (FLAGS[1], [])])
def test_only_a_skip_worktree_file_may_be_absent(project, flag, alarms):
    project.add(decision("d", PUSH))
    project.commit()
    project.git("update-index", flag, "src/queue.py")
    project.write({"src/queue.py": None})
    assert [status for status, _ in project.verdicts("--changed")] == alarms
