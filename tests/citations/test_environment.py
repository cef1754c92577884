import os

import pytest


def tool(folder, name, says):
    """Put a program on a PATH of its own, and give the environment that has it first."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{says}\n")
    (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def anchor(repo, interpreter, version):
    repo.api.observe("environment", id="obs", interpreter=str(interpreter), version=version)
    repo.api.record("progress", id="p", note="n", anchors=["environment:obs"])


@pytest.mark.parametrize(
    ("name", "says", "version"),
    [
        ("python", "echo Python 3.12.1", "3.12.1"),
        ("node", "echo v20.1.0", "20.1.0"),
        ("deno", "echo 'deno 2.1.4 (stable, release)'; echo v8 13.0", "2.1.4"),
        ("bun", "echo 1.1.38", "1.1.38"),
        ("ruby", "echo 'ruby 3.1.2p20 (2022-04-12 revision 44)'", "3.1.2p20"),
        ("go", '[ "$1" = version ] && echo go version go1.22.1 linux/amd64', "1.22.1"),
        ("rustc", "echo 'rustc 1.80.0-nightly (0514 2024-07-21)'", "1.80.0-nightly"),
        ("java", "echo 'openjdk version \"21\" 2023-09-19' >&2", "21"),
        ("dotnet", "echo 8.0.404", "8.0.404"),
        ("php", "echo 'PHP 8.3.6 (cli)'", "8.3.6"),
        ("perl", "echo 'This is perl 5, version 36, subversion 0 (v5.36.0) built'", "5.36.0"),
    ],
)
def test_observe_fills_itself_in_from_the_tool_on_path(
    repo, tmp_path, monkeypatch, name, says, version
):
    monkeypatch.setenv("PATH", tool(tmp_path / "bin", name, says)["PATH"])
    repo.run("observe", "--kind", "environment", "--id", "obs", "--tool", name)
    (seen,) = repo.api.show("obs")["entries"]
    assert (seen["interpreter"], seen["version"]) == (str(tmp_path / "bin" / name), version)


def test_an_environment_passes_or_drifts_and_never_fails(repo, tmp_path):
    anchor(repo, tmp_path / "bin/bun", "v1.1.0")
    same = tool(tmp_path / "bin", "bun", "echo 1.1.0")
    assert repo.verdicts(env=same) == [("passing", "same-environment")]
    elsewhere = tool(tmp_path / "other", "bun", "echo 1.1.0")
    assert repo.verdicts(env=elsewhere) == [("drifted", "environment-changed")]
    newer = tool(tmp_path / "bin", "bun", "echo 1.2.0")
    assert repo.findings(env=newer)[0]["current"]["version"] == "1.2.0"
    assert repo.verdicts(env=tool(tmp_path / "bin", "bun", "exit 1")) == [
        ("not-checkable", "probe-failed")
    ]
    without = os.pathsep.join(p for p in os.get_exec_path() if not os.path.exists(f"{p}/bun"))
    assert repo.verdicts(env={"PATH": without}) == [("drifted", "tool-absent")]


def test_a_recorded_path_is_never_run(repo, tmp_path):
    for name in ("node", "evil"):
        tool(repo.path, name, f"touch {tmp_path}/ran; echo v1.0.0")
        repo.api.observe("environment", id=name, interpreter=f"{repo.path}/{name}", version="1.0.0")
        repo.api.record("progress", id=f"p-{name}", note="n", anchors=[f"environment:{name}"])
    verdicts = repo.verdicts(env={"PATH": f".::{os.environ['PATH']}"})
    assert [verdicts[0][0], verdicts[1]] == ["drifted", ("not-checkable", "unknown-tool")]
    assert not (tmp_path / "ran").exists()


def test_a_versioned_name_is_its_tool(repo, tmp_path):
    anchor(repo, tmp_path / "bin/python3.12", "Python 3.12.1")
    assert (
        repo.verdicts(env=tool(tmp_path / "bin", "python3", "echo Python 3.12.1"))[0][0]
        == "passing"
    )


def test_paths_are_portable_and_homes_hidden(repo, tmp_path):
    inside = tool(repo.path / ".venv/bin", "python", "echo Python 3.12.1")
    repo.run("observe", "--kind", "environment", "--id", "obs", env=inside)
    assert repo.entry("obs")["interpreter"] == ".venv/bin/python"

    home = tool(tmp_path / "ada/.nvm", "node", "echo v1.0.0") | {"HOME": str(tmp_path / "ada")}
    repo.record_all(
        [
            {
                "kind": "environment",
                "id": "n",
                "interpreter": "/home/bo/.nvm/node",
                "version": "1.0.0",
            }
        ]
    )
    repo.decide("d", more=["--anchor", "environment:n"])
    (finding,) = repo.findings(env=home)
    assert (finding["status"], finding["detail"]) == (
        "passing",
        "still /[REDACTED]/.nvm/node 1.0.0",
    )


def test_an_anchor_without_its_observation_fails(repo):
    repo.run("observe", "--kind", "tool_call", "--id", "call", "--tool", "t")
    repo.decide("d", more=["--anchor", "environment:none", "--anchor", "environment:call"])
    assert repo.verdicts() == [("failing", "absent"), ("failing", "observation")]
    assert (
        "no probe" in repo.run("observe", "--kind", "environment", "--tool", "zig", exit=2).stderr
    )


def test_reaffirm_accepts_todays_environment_as_well(repo, tmp_path):
    anchor(repo, tmp_path / "bin/bun", "1.0.0")
    repo.commit()
    for version in ("2.0.0", "3.0.0"):
        repo.run(
            "reaffirm", "p", "--note", "n", env=tool(tmp_path / "bin", "bun", f"echo {version}")
        )
    statuses = [
        repo.verdicts(env=tool(tmp_path / "bin", "bun", f"echo {major}.0.0"))[0][0]
        for major in (1, 2, 3, 4)
    ]
    assert statuses == ["passing", "passing", "passing", "drifted"]
