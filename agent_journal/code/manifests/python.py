"""Python's manifests: pyproject.toml, Pipfile, setup.cfg and the files that pip reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent_journal.code.data.documents import ParseError, Setting
from agent_journal.code.manifests.reading import (
    Declarations,
    File,
    declare,
    fold,
    mentions_other_purpose,
    names_other_purpose,
    parse_toml,
)

_RUNTIME_LISTS = ("project.dependencies", "tool.flit.metadata.requires")
_OTHER_LISTS = (
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "build-system.requires",
    "tool.flit.metadata.requires-extra.*",
    "tool.hatch.build.dependencies",
    "tool.hatch.build.hooks.*.dependencies",
    "tool.hatch.build.targets.*.dependencies",
    "tool.hatch.build.targets.*.hooks.*.dependencies",
    "tool.hatch.env.requires",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.rye.dev-dependencies",
    "tool.uv.dev-dependencies",
)
# Keys that look as if they listed dependencies, and the tables that are read or only constrain.
_LISTING_KEY = re.compile(r"(?:^|[-_])(?:dependencies|requires|requirements|deps)$")
_UNDERSTOOD = re.compile(
    r"tool\.(?:poetry|flit|setuptools\.dynamic|hatch\.metadata\.hooks\.requirements_txt)$"
    r"|.*(?:constraint|override|exclude|ignore)[\w-]*$(?<!\.overrides)"
)
_LISTING_CODE = rb"_requires?\b|dependencies"
_SETUP_CFG_LISTS = ("install_requires", "setup_requires", "tests_require")

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*+"
_NAMED = re.compile(
    rf"({_NAME})\s*+(?:\[[\w\s,.-]*+\]\s*+)?"
    r"(?:\(?(?:\s*+(?:[<>]=?|[=!~]==?)\s*+[\w.*+!${}-]++\s*+,?)++\)?\s*+)?"
    r"(?:$|[;@]|(?<=\s)--|\{)"
)
_EDITABLE = re.compile(r"(?:-e|--editable=?)\s*")
_LOCATION = re.compile(r"[a-z][a-z0-9+]*+:(?=\S)|[./\\~]|\$\{|\{root|[\w.-]++[/\\]", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(?:whl|zip|egg|tgz|tar(?:\.\w+)?)$")
_INCLUDE = re.compile(r"(-r|--requirem\w*|-c|--constr\w*)[\s=]*+(.+)")


def read_pyproject(file: File) -> Declarations:
    document = parse_toml(file.text)
    own_name = fold(document.at("project", "name").string())
    poetry = _poetry(document.at("tool", "poetry"))
    for found in (*_listed(file, document), *poetry, *_dynamic(file, document)):
        # An extra names its own project to include another extra.
        if fold(found.name) != own_name:
            yield found
    known = {each.line for keys in _OTHER_LISTS for each in document.find(*keys.split("."))}
    _note_unknown_tables(file, "tool", document.at("tool"), known)


def _listed(file: File, document: Setting) -> Declarations:
    groups = set(map(fold, document.at("dependency-groups").members()))
    for keys in (*_RUNTIME_LISTS, *_OTHER_LISTS):
        runtime = keys in _RUNTIME_LISTS
        for found in document.find(*keys.split(".")):
            for item in found.items():
                # A group that is included is read where it is defined.
                if not (group := item.option("include-group").string()):
                    yield from _requirement(file, item.string(), item.line, runtime=runtime)
                elif fold(group) not in groups:
                    file.gap("missing", item.line, f"there is no group {group}", runtime=False)


def _poetry(poetry: Setting) -> Declarations:
    groups = poetry.at("group").members()
    tables = [
        (poetry.at("dependencies"), True),
        (poetry.at("dev-dependencies"), False),
        (poetry.at("requires-plugins"), False),
        *((group.at("dependencies"), name == "main") for name, group in groups.items()),
    ]
    for table, is_main in tables:
        for name, value in table.members().items():
            choices = value.data if isinstance(value.data, list) else [value]
            optional = all(choice.option("optional").data for choice in choices)
            if name.lower() != "python":
                yield declare(name, value.line, runtime=is_main and not optional)


def _dynamic(file: File, document: Setting) -> Declarations:
    """What the build backend takes from other files."""
    setuptools = document.at("tool", "setuptools", "dynamic")
    hatch = document.at("tool", "hatch", "metadata", "hooks", "requirements_txt")
    sources = {
        "dependencies": [
            setuptools.at("dependencies", "file"),
            hatch.at("files"),
            hatch.at("filename"),
        ],
        "optional-dependencies": [
            *setuptools.find("optional-dependencies", "*", "file"),
            *hatch.find("optional-dependencies", "*"),
        ],
    }
    dynamic = {each.string(): each.line for each in document.at("project", "dynamic").items()}
    for field, settings in sources.items():
        runtime = field == "dependencies"
        paths = [path for each in settings if each.line for path in _as_list(each)]
        for path in paths:
            yield from _included(file, path.string(), path.line, runtime=runtime)
        if field in dynamic and not paths and not document.at("tool", "poetry").line:
            yield from _from_setup_files(file, dynamic[field], runtime=runtime)


def _from_setup_files(file: File, line: int, *, runtime: bool) -> Declarations:
    setup_cfg = file.reading.open(file.folder, "setup.cfg")
    key = b"install.requires" if runtime else b"extras.require"
    if setup_cfg and re.search(key, setup_cfg.source.text):
        yield from file.reading.follow(setup_cfg, read_setup_cfg(setup_cfg), line)
        return
    programs = (file.reading.open(file.folder, name) for name in ("setup.py", "hatch_build.py"))
    listing = [each for each in programs if each and re.search(_LISTING_CODE, each.source.text)]
    for program in listing:
        program.note_unread(runtime=runtime)
    if not listing:
        file.gap("missing", line, "the build works out the dependencies", runtime=runtime)


def _note_unknown_tables(file: File, keys: str, value: Setting, known_lines: set[int]) -> None:
    if _UNDERSTOOD.match(keys) or not isinstance(value.data, dict):
        return
    for key, member in value.data.items():
        path = f"{keys}.{key}"
        if not _LISTING_KEY.search(key) or _UNDERSTOOD.match(path):
            _note_unknown_tables(file, path, member, known_lines)
        elif member.data and member.data is not True:
            first, last = member.line, _last_line(member)
            if first not in known_lines and not _all_on(member, known_lines):
                runtime = not mentions_other_purpose(path.removeprefix("tool."))
                file.gap("unknown", first, f"{path} has no reader", last=last, runtime=runtime)


def _all_on(table: Setting, lines: set[int]) -> bool:
    return isinstance(table.data, dict) and all(each.line in lines for each in table.data.values())


def _last_line(value: Setting) -> int:
    if isinstance(value.data, dict | list):
        inner = value.data.values() if isinstance(value.data, dict) else value.data
        return max(map(_last_line, inner), default=value.line)
    return value.line + str(value.data).count("\n") + ("\n" in str(value.data))


def _as_list(value: Setting) -> list[Setting]:
    return value.data if isinstance(value.data, list) else [value]


def read_pipfile(file: File) -> Declarations:
    for category, table in parse_toml(file.text).members().items():
        if category not in ("source", "requires", "scripts", "pipenv", "pipfile"):
            for name, value in table.members().items():
                yield declare(name, value.line, runtime=category == "packages")


def read_setup_cfg(file: File) -> Declarations:
    for section, key, value, line in _ini_lines(file.text):
        if section == "options.extras_require" or (
            section == "options" and key in _SETUP_CFG_LISTS
        ):
            runtime = key == "install_requires"
            if value.startswith("file:"):
                for path in filter(str.strip, value.removeprefix("file:").split(",")):
                    yield from _included(file, path.strip(), line, runtime=runtime)
            elif not value.startswith("%("):
                # On one line, a semicolon parts two requirements, unless a marker follows it.
                for text in re.split(r";(?![^;]*[\"'])", value):
                    yield from _requirement(file, text, line, runtime=runtime)
            elif section == "options":  # an extra that repeats another adds nothing
                file.whole_gap("unknown", f"line {line} takes its value from another key")


def _ini_lines(text: str) -> Iterator[tuple[str, str, str, int]]:
    """The section, key, text and number of each line of a value. configparser gives no lines."""
    section = key = ""
    key_margin = 0
    for number, line in enumerate(text.split("\n"), 1):
        value = line.strip()
        if not value or value.startswith(("#", ";")):
            continue
        margin = len(line) - len(line.lstrip())
        if not key or margin <= key_margin:
            if header := re.match(r"\[(.+)\]", value):
                section, key = header[1], ""
                continue
            pair = re.match(r"([^=:]+)[=:]\s*(.*)", value)
            if not (pair and section):
                raise ParseError(f"line {number} is not valid INI", number)
            key, value, key_margin = pair[1].strip().replace("-", "_"), pair[2], margin
        yield section, key, re.split(r"(?:^|\s)#", value)[0], number


def read_requirements(file: File) -> Declarations:
    *folders, name = file.path.lower().split("/")
    runtime = not (
        mentions_other_purpose(name.replace("requirements", "-"))
        or any(names_other_purpose(folder.strip("._")) for folder in folders)
    )
    return _requirements(file, runtime=runtime)


def _requirements(file: File, *, runtime: bool, constraints: bool = False) -> Declarations:
    """A file of `constraints` declares only what it includes with `-r`."""
    for line, text in _logical_lines(file.text):
        if not constraints or _INCLUDE.match(text.strip()):
            yield from _requirement(file, text, line, runtime=runtime)


def _included(
    file: File, path: str, line: int, *, runtime: bool, constraints: bool = False
) -> Declarations:
    if constraints:  # often a URL, and no loss
        other = file.reading.open(file.folder, path)
    else:
        other = file.include(path, line, runtime=runtime)
    if other:
        declared = _requirements(other, runtime=runtime, constraints=constraints)
        yield from file.reading.follow(other, declared, line, f"{runtime} {constraints}")


def _requirement(file: File, text: str, line: int, *, runtime: bool) -> Declarations:
    """What one requirement declares. Options, and the project's own folder, declare nothing."""
    text = text.strip()
    if include := _INCLUDE.match(text):
        path, constraints = include[2].strip("\"'"), include[1].lstrip("-").startswith("c")
        yield from _included(file, path, line, runtime=runtime, constraints=constraints)
    if editable := _EDITABLE.match(text):
        text = text[editable.end() :].strip("\"'")
    if not text or re.match(r"--?[a-z]", text):
        return
    named, word = _NAMED.match(text), text.split()[0]
    if named and not _ARCHIVE.search(named[1]) and not word.startswith("git@"):
        yield declare(named[1], line, runtime=runtime)
    elif named or _LOCATION.match(word):
        name = _name_in_location(unquote(word.rstrip(";")))
        if re.fullmatch(_NAME, name):
            yield declare(name, line, runtime=runtime)
        elif name or re.fullmatch(r"\$\{(?!PROJECT_ROOT)\w+\}", word):
            file.gap(
                "computed" if name else "missing", line, "it has no plain name", runtime=runtime
            )
    else:
        file.gap("malformed", line, f"line {line} is not a requirement", runtime=runtime)


def _name_in_location(location: str) -> str:
    """The name that a URL or path gives; else that of its archive, repository or folder."""
    if egg := re.search(rf"[#&]egg=({_NAME})", location):
        return re.split(r"-(?=v?[0-9]+\.)", egg[1])[0]
    if subdirectory := re.search(r"[#&]subdirectory=([^&]+)", location):
        location = subdirectory[1]
    location = re.split(r"[#?\[]", location.replace("\\", "/"))[0]
    location = re.sub(r"^(?:[\w+]+://[^/]*|file:|git@[^:]*:|\$?\{[^}]*\})", "", location)
    location = re.split(r"(?<=[^/])@|/(?:-/)?(?:archive|tarball|zipball)/", location)[0]
    name = location.rstrip("/").rpartition("/")[2].removesuffix(".git")
    if _ARCHIVE.search(name):
        return re.split(r"-(?=v?[0-9])", _ARCHIVE.sub("", name))[0]
    return name.strip(".")


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines without comments, joined where they end in a backslash."""
    pieces: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        is_comment = line.lstrip().startswith("#")
        pieces.append("" if is_comment else line.removesuffix("\\"))
        if is_comment or not line.endswith("\\"):
            yield number - len(pieces) + 1, re.split(r"\s#", "".join(pieces))[0]
            pieces = []
