"""Compare the rules on chains and cycles with other tools. See docs/figures.md.

    compare_graphs.py import-linter REPOSITORY PACKAGE_FOLDER [PLANTED]
    compare_graphs.py dependency-cruiser REPOSITORY PATH/TO/depcruise FOLDER…

Give it a scratch clone: it edits the working files, and resets them. Exit status 1 means that the
tools differ.
"""

import ast
import configparser
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from agent_journal import Journal
from agent_journal.citations import profiles
from agent_journal.model.sentences import parse
from agent_journal.rules.citations import file_rules
from agent_journal.session import Session

SETTINGS = ("name", "type")  # all others are lists


def own_contracts(repo):
    if (repo / ".importlinter").exists():
        config = configparser.ConfigParser()
        config.read(repo / ".importlinter")
        found = [dict(config[name]) for name in config.sections() if ":contract:" in name]
    else:
        settings = tomllib.loads((repo / "pyproject.toml").read_text())
        found = settings["tool"]["importlinter"]["contracts"]
    return [
        {
            key: value.strip().split("\n")
            if isinstance(value, str) and key not in SETTINGS
            else value
            for key, value in contract.items()
            if not key.startswith("exhaustive")
        }
        for contract in found
    ]


def sentences(contract, repo, package):
    """The rules that together say what a contract says."""

    def path(module):
        found = package.parent / module.strip().replace(".", "/")
        return str(found if (repo / found).is_dir() else found.with_suffix(".py"))

    if contract["type"] == "layers":
        (container,) = contract["containers"]
        rows = ([f"{container}.{m.strip()}" for m in row.split("|")] for row in contract["layers"])
        return ["layers " + " > ".join(" | ".join(map(path, row)) for row in rows)]
    if contract["type"] == "independence":
        return ["layers " + " | ".join(map(path, contract["modules"]))]
    if contract["type"] == "forbidden":
        names, scope = contract["forbidden_modules"], map(path, contract["source_modules"])
        return [f"no import {' '.join(names)} in {' '.join(scope)} indirectly"]
    assert contract["type"] == "acyclic_siblings"
    packages = (repo / path(contract["ancestors"][0])).glob("**/__init__.py")
    return [f"no cycle between {each.parent.relative_to(repo)}/*" for each in packages]


def verdicts(repo, package, contracts):
    """For each contract, import-linter's verdict and ours. Neither ignores any import."""
    lines = ["[importlinter]", f"root_package = {package.name}"]
    for number, contract in enumerate(contracts):
        lines += [f"[importlinter:contract:{number}]", f"name = c{number}"]
        lines += [f"type = {contract['type']}"]
        for key in contract.keys() - {*SETTINGS, "ignore_imports"}:
            lines += [f"{key} =", *(f"  {item}" for item in contract[key])]
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as config:
        print("\n".join(lines), file=config, flush=True)
        said = subprocess.run(
            ["lint-imports", "--no-cache", "--config", config.name],
            cwd=repo / package.parent,
            env=os.environ | {"PYTHONPATH": "."},
            capture_output=True,
            text=True,
        ).stdout
    theirs = re.findall(r"(?m)^c\d+ (KEPT|BROKEN)", said)
    for contract, verdict in zip(contracts, theirs, strict=True):
        found = Journal(repo).rule(*sentences(contract, repo, package))["findings"]
        statuses = {finding["status"] for finding in found}
        ours = (
            "BROKEN" if "failing" in statuses else "KEPT" if statuses == {"passing"} else "UNSURE"
        )
        yield verdict, ours


def remove_ignored_imports(folder, contracts):
    """No sentence can excuse a single import, so those that the contracts excuse are taken out."""
    for line in {line for contract in contracts for line in contract.get("ignore_imports", ())}:
        importer, imported = line.split(" -> ")
        file = folder / importer.replace(".", "/")
        file = file / "__init__.py" if file.is_dir() else file.with_suffix(".py")
        lines = file.read_text().split("\n")
        for node in ast.walk(ast.parse(file.read_text())):
            named = node.names[0].name if isinstance(node, ast.Import) else None
            if imported in (named, isinstance(node, ast.ImportFrom) and node.module):
                blank = [" " * node.col_offset + "pass"] * (node.end_lineno - node.lineno + 1)
                lines[node.lineno - 1 : node.end_lineno] = blank
        file.write_text("\n".join(lines))


def import_linter(repo, package, planted="40"):
    package = Path(package)
    contracts = [each for each in own_contracts(repo) if each["type"] != "protected"]
    counts = Counter(verdicts(repo, package, contracts))
    print("as it is:", dict(counts))
    remove_ignored_imports(repo / package.parent, contracts)
    files = sorted(
        file
        for file in (repo / package).glob("**/*.py")
        if all((repo / up / "__init__.py").exists() for up in ups(file.relative_to(repo), package))
    )
    choice = random.Random(0).choice
    for _ in range(int(planted)):
        file, target = choice(files), choice(files).relative_to(repo / package.parent)
        module, before = ".".join(target.with_suffix("").parts), file.read_text()
        # In a function, since import-linter runs its own code when it checks itself.
        file.write_text(f"{before}\ndef planted(): import {module.removesuffix('.__init__')}\n")
        found = [*verdicts(repo, package, contracts)]
        if any(theirs != ours for theirs, ours in found):
            print("differs:", file.relative_to(repo), "imports", module, found)
        counts.update(found)
        file.write_text(before)
    subprocess.run(["git", "checkout", "-q", "."], cwd=repo, check=True)
    print("in all, import-linter's verdict and ours:", dict(counts))
    return any(theirs != ours for theirs, ours in counts)


def ups(file, package):
    return [up for up in file.parents if up.is_relative_to(package)]


def cruiser_config(with_types):
    return {
        "forbidden": [{"name": "cycle", "severity": "error", "from": {}, "to": {"circular": True}}],
        "options": {"tsPreCompilationDeps": with_types, "tsConfig": {"fileName": "tsconfig.json"}},
    }


def cruise(repo, program, folders, with_types):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        print(json.dumps(cruiser_config(with_types)), file=config, flush=True)
        command = [program, "--config", config.name, "--output-type", "json", *folders]
        modules = json.loads(subprocess.run(command, cwd=repo, capture_output=True).stdout)[
            "modules"
        ]
    return [(module["source"], each) for module in modules for each in module["dependencies"]]


def our_imports(repo, sentence):
    """Each pair of files of which the first breaks the rule by importing the second."""
    with Session(repo) as session:
        context = session.checker.context(session.current_journal, session.head, profiles.STATUS)
        violations = file_rules(context).outcome(parse(sentence)).violations
        return {tuple(each.chain()[:2]) for each in violations}


def on_cycles(imports, pairs):
    """Those of the pairs whose second file leads back to the first."""
    graph = {}
    for source, each in imports:
        graph.setdefault(source, set()).add(each["resolved"])

    def reached(start):
        seen, step = set(), {start}
        while step:
            seen |= step
            step = {target for path in step for target in graph.get(path, ())} - seen
        return seen

    return [(a, b) for a, b in pairs if b in graph.get(a, ()) and a in reached(b)]


def dependency_cruiser(repo, program, *folders):
    """Besides cycles, the first folder is taken for a layer above the others."""
    scope, (top, *lower) = " ".join(folders), folders
    all_imports, at_runtime = (cruise(repo, program, folders, each) for each in (True, False))
    upward = [
        (source, each)
        for source, each in all_imports
        if source.startswith(tuple(f"{f}/" for f in lower))
        and each["resolved"].startswith(f"{top}/")
    ]
    for_types = {"type-only", "type-import"}
    upward_rule = f"no import {top} in {' '.join(lower)} indirectly"
    expected = {
        f"no cycle in {scope}": [(s, each) for s, each in all_imports if each["circular"]],
        f"no cycle in {scope} ignoring types": [(s, e) for s, e in at_runtime if e["circular"]],
        upward_rule: upward,
        f"{upward_rule} ignoring types": [
            (source, each)
            for source, each in upward
            if for_types.isdisjoint(each["dependencyTypes"])
        ],
    }
    differs = False
    for sentence, imports in expected.items():
        theirs, ours = {(s, each["resolved"]) for s, each in imports}, our_imports(repo, sentence)
        print(f"{sentence}: {len(theirs & ours)} in both")
        for side, only in (("theirs", theirs - ours), ("ours", ours - theirs)):
            print(f"  {len(only)} only {side}", *sorted(only)[:10], sep="\n    ")
        if sentence.startswith("no cycle"):
            graph = at_runtime if "ignoring" in sentence else all_imports
            print(
                f"  {len(on_cycles(graph, ours - theirs))} of those lie on a cycle in their graph"
            )
        differs |= theirs != ours
    return differs


if __name__ == "__main__":
    tool, folder, *arguments = sys.argv[1:]
    compare = {"import-linter": import_linter, "dependency-cruiser": dependency_cruiser}[tool]
    sys.exit(compare(Path(folder).resolve(), *arguments))
