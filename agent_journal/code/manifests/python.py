"""Python's manifests: pyproject.toml, Pipfile, setup.cfg and the files that pip reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent_journal.code.data import ParseError, Setting, fold, parse_ini
from agent_journal.code.gaps import GapKind
from agent_journal.code.manifests.reading import (
    Declarations,
    File,
    declare,
    mentions_other_purpose,
    names_other_purpose,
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
_LISTS = (*_RUNTIME_LISTS, *_OTHER_LISTS)
# Keys that look as if they listed dependencies, and the tables that are read or only constrain.
_LISTING_KEY = re.compile(
    r"(?:^|(?<!python)[-_])(?:dependencies|requires?|requirements|deps)(?:[-_]dist|-file)?$"
    r"|^legacy_tox_ini$"
)
_UNDERSTOOD = re.compile(
    r"tool\.(?:poetry|setuptools\.dynamic|hatch\.metadata\.hooks\.requirements_txt)$"
    r"|.*(?:constraint|override|exclude|ignore)[\w-]*$(?<!\.overrides)"
    + "".join(f"|{keys.removesuffix('.*').replace('*', '[^.]+')}$" for keys in _LISTS)
)
_LISTING_CODE = rb"_requires?\b|dependencies"
_SETUP_CFG_LISTS = ("install_requires", "setup_requires", "tests_require")

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*+"
_NAMED = re.compile(
    rf"({_NAME})\s*+(?:\[[\w\s,.-]*+\]\s*+)?"
    r"(?:\(?(?:\s*+(?:[<>]=?|[=!~]==?)\s*+[\w.*+!${}-]++\s*+,?)++\)?\s*+)?"
    r"(?:$|[;@]|(?<=\s)--|\{)"
)
_OWN_NAME = rf"""(?m)(?:^|setup\()\s*+name\s*=\s*["']?({_NAME})"""
_EDITABLE = re.compile(r"(?:-e|--editable=?)\s*")
_LOCATION = re.compile(r"[a-z][a-z0-9+]*+:(?=\S)|[./\\~]|\$\{|\{root|[\w.-]++[/\\]", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(?:whl|zip|egg|tgz|tar(?:\.\w+)?)$")
_INCLUDE = re.compile(r"(-r|--requirem\w*|-c|--constr\w*)[\s=]*+(.+)")


def read_pyproject(file: File) -> Declarations:
    document = file.settings
    own_name = fold(document.at("project", "name").string())
    poetry = _poetry(document.at("tool", "poetry"))
    for found in (*_listed(file, document), *poetry, *_dynamic(file, document)):
        # An extra names its own project to include another extra.
        if fold(found.name) != own_name:
            yield found
    _note_unknown_lists(file, "tool", document.at("tool"))


def _listed(file: File, document: Setting) -> Declarations:
    groups = set(map(fold, document.at("dependency-groups").members()))
    for keys in _LISTS:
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
            optional = all(choice.option("optional").data for choice in _as_list(value))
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
    setup_cfg = file.beside("setup.cfg")
    key = b"install.requires" if runtime else b"extras.require"
    if setup_cfg and re.search(key, setup_cfg.source.text):
        yield from setup_cfg.follow(read_setup_cfg(setup_cfg), line)
        return
    programs = (file.beside(name) for name in ("setup.py", "hatch_build.py"))
    listing = [each for each in programs if each and re.search(_LISTING_CODE, each.source.text)]
    for program in listing:
        program.note_unread(runtime=runtime)
    if not listing:
        file.gap("missing", line, "the build works out the dependencies", runtime=runtime)


def _note_unknown_lists(file: File, keys: str, table: Setting) -> None:
    """Makes a gap of each key below a table that looks as if it listed dependencies."""
    for key, member in table.data.items() if isinstance(table.data, dict) else ():
        path = f"{keys}.{key}"
        if _UNDERSTOOD.match(path):
            continue
        if not _LISTING_KEY.search(key):
            for each in _as_list(member):
                _note_unknown_lists(file, path, each)
        elif member.data and member.data is not True:
            runtime = not mentions_other_purpose(path.removeprefix("tool."))
            reason = f"{path} has no reader"
            file.gap("unknown", member.line, reason, last=member.last, runtime=runtime)


def _as_list(value: Setting) -> list[Setting]:
    return value.data if isinstance(value.data, list) else [value]


def read_pipfile(file: File) -> Declarations:
    for category, table in file.settings.members().items():
        if category not in ("source", "requires", "scripts", "pipenv", "pipfile"):
            for name, value in table.members().items():
                yield (found := declare(name, value.line, runtime=category == "packages"))
                # Pipenv makes up a name for what it takes from a file, a folder or a repository.
                for place in (value.option(key).string() for key in ("file", "path", "git")):
                    yield from found.perhaps(place and _project_at(file, place))


def read_setup_cfg(file: File) -> Declarations:
    for section, spelled, text, line in parse_ini(file.text):
        key, value = spelled.lower().replace("-", "_"), re.split(r"(?:^|\s)#", text)[0]
        if not (section and key):
            raise ParseError(f"line {line} is not valid INI", line)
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
        elif value and (_LISTING_KEY.search(key) or section == "extras"):  # as pbr and tox have
            file.gap(
                "unknown", line, f"{section}.{key} has no reader", runtime=section == "metadata"
            )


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
    # A file of constraints is often a URL, and no loss.
    other = file.beside(path) if constraints else file.include(path, line, runtime=runtime)
    if other:
        declared = _requirements(other, runtime=runtime, constraints=constraints)
        yield from other.follow(declared, line, f"{runtime} {constraints}")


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
        name = _name_in_location(word)
        if re.fullmatch(_NAME, name):
            yield (found := declare(name, line, runtime=runtime))
            yield from found.perhaps(_project_at(file, word))
        elif name or re.fullmatch(r"\$\{(?!PROJECT_ROOT)\w+\}", word):
            kind: GapKind = "computed" if name else "missing"
            file.gap(kind, line, "it has no plain name", runtime=runtime)
    else:
        file.gap("malformed", line, f"line {line} is not a requirement", runtime=runtime)


def _project_at(file: File, location: str) -> str:
    """What the project calls itself, if it is in this repository; else what its place suggests."""
    folder = re.split(r"[#;\[]", location.removeprefix("file:"))[0]
    for start in (file.folder, ""):  # pip takes the path from where it runs
        for name in ("pyproject.toml", "setup.cfg", "setup.py"):
            if (other := file.reading.open(start, folder, name)) and (own := _own_name(other)):
                return own
    return _name_in_location(location)


def _own_name(file: File) -> str:
    if file.name == "pyproject.toml":
        with file.parsing():
            tables = (file.settings.at("project"), file.settings.at("tool", "poetry"))
            return next(filter(None, (each.at("name").string() for each in tables)), "")
    found = re.search(_OWN_NAME, file.source.text.decode())
    return found[1] if found else ""


def _name_in_location(location: str) -> str:
    """The name that a URL or path gives; else that of its archive, repository or folder."""
    location = unquote(location.rstrip(";"))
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
