"""What kind of file a path names: a test, prose, an example, vendored or generated.

Only the path is looked at. Rules skip tests and prose, so in doubt a path is neither.
"""

from __future__ import annotations

import re
from typing import Literal

from agent_journal.model.lazy_pattern import lazy_pattern

Markup = Literal["markdown", "restructured", "asciidoc"]

_MARKUP_ENDINGS: dict[Markup, tuple[str, ...]] = {
    "markdown": (".md", ".markdown", ".mdx", ".mdown", ".mkd", ".mdc"),
    "restructured": (".rst", ".rest", ".rst.txt"),
    "asciidoc": (".adoc", ".asciidoc"),
}
_PLAIN_PROSE = lazy_pattern(
    r"(?:^|/)(?:(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|NEWS|CONTRIBUTING)"
    r"|(?i:(?:readme|licen[cs]e|copying|notice|changelog|contributing)\.txt)"
    r"|\.(?:cursor|windsurf|cline|roo)rules|\.goosehints)$"
)

# Names by which a test runner finds its files. `ABTest.java` may be a product's, so the JVM's and
# .NET's tests are known by their folders alone.
_TEST_FILE = lazy_pattern(
    r"(?:^|/)(?:test_[^/]*\.py|conftest\.py|tests\.(?:py|rs))$"
    r"|_test\.(?:go|exs)$|_(?:unit)?test\.(?:cc|cpp)$"
    r"|[.-](?:e2e-spec|test-d)\.ts$|\.(?:test|spec|cy)\.[cm]?[jt]sx?$|\.bats$"
)
_TEST_FOLDER = lazy_pattern(
    r"(?:^|/)(?:__(?:tests?|mocks|snapshots|fixtures)__|testdata|javatests"
    r"|src/(?:test|it|testFixtures|[a-z]\w*Test)/(?:java|kotlin|scala|groovy|resources)"
    r"|[\w.]+\.(?:Unit|Integration|Functional)?Tests)/"
    r"|^(?:[Tt]ests?|e2e|cypress)/|(?:^|/)spec/.*_(?:spec|helper)\.(?:rb|lua)$|^spec/.*\.rb$"
)
# Deeper down, a folder of such a name may be a route, a command or a package of the product, as
# `app/api/test/` and `django/test/` are.
_NESTED_TESTS = lazy_pattern(r"/[Tt]ests/")
_NESTED_TEST = lazy_pattern(r"/test/(?!.*\.(?:pyi?|go)$)")
_ROUTES = {"main", "app", "pages", "routes", "controllers", "views", "commands", "cmd"}
_SOURCES = {*_ROUTES, "src", "lib", "include", "internal", "pkg"}

_EXAMPLE = lazy_pattern(r"(?:^|/)(?:examples?|samples?|playgrounds?|fixtures|mocks?)/")
_VENDORED = lazy_pattern(
    r"(?:^|/)(?:(?i:_?vendor(?:s|ed)?|(?:third|3rd)[-_]?party)|node_modules|bower_components"
    r"|jspm_packages|Godeps|Pods|Carthage|site-packages|\.?venv|\.yarn)/|^(?:deps|extern(?:als?)?)/"
)
_GENERATED = lazy_pattern(
    r"(?:^|/)(?:dist|_*[Gg]enerated_*|generated-sources|\.next|\.nuxt)/|(?:^|/)zz_generated"
    r"|(?:[.-]min|\.bundle|\.pb|\.pb\.gw|_pb2?|_pb2_grpc|[._]generated|\.gen|\.g|\.g\.i"
    r"|\.[Dd]esigner|\.freezed)(?:\.d)?\.\w+$"
)
_LOCK_FILE = lazy_pattern(
    r"(?:^|/)(?:npm-shrinkwrap\.json|go\.sum)$|[.-]lock\.(?:json|ya?ml|hcl)$|\.lockb?$"
)
_BINARY = lazy_pattern(
    r"\.(?:7z|a|avi|avif|blend|bmp|bz2|ckpt|class|dll|docx|dylib|eot|exe|fbx|flac|gif|glb|gz|h5"
    r"|ico|jar|jpeg|jpg|mkv|mo|mov|mp3|mp4|npy|npz|o|ogg|onnx|otf|parquet|pdf|pkl|png|pptx"
    r"|psd|pt|pth|pyc|safetensors|so|tar|tgz|tif|tiff|ttf|wasm|wav|webm|webp|whl|woff|woff2"
    r"|xlsx|xz|zip|zst)$"
)


def markup(path: str) -> Markup | None:
    """The markup language of a page, or None for any other file."""
    name = path.lower()
    return next((kind for kind, endings in _MARKUP_ENDINGS.items() if name.endswith(endings)), None)


def is_prose(path: str) -> bool:
    """Whether the file is only read, never run. MDX is a page, but it can import code."""
    if markup(path):
        return not path.lower().endswith(".mdx")
    return _PLAIN_PROSE.search(path) is not None


def is_test(path: str) -> bool:
    """Whether the file is a test, or a helper or fixture that lies among tests."""
    if "/src/main/" in f"/{path}" and not path.startswith(("test/", "tests/")):
        return False
    if _TEST_FILE.search(path) or _TEST_FOLDER.search(path):
        return True
    return any(
        (found := folder.search(path)) and product.isdisjoint(path[: found.start()].split("/"))
        for folder, product in ((_NESTED_TESTS, _ROUTES), (_NESTED_TEST, _SOURCES))
    )


def is_declaration(path: str) -> bool:
    """Whether the file holds only types, and is never run."""
    return path.endswith((".pyi", ".d.ts", ".d.mts", ".d.cts"))


def is_example(path: str) -> bool:
    """Whether it lies among examples or mocks. `com/example/` is a package's name."""
    return _EXAMPLE.search(re.sub(r"/(?:com|org)/example/", "/", path)) is not None


def is_vendored(path: str) -> bool:
    return _VENDORED.search(path) is not None


def is_binary(path: str) -> bool:
    return _BINARY.match(path.lower(), max(path.rfind("."), 0)) is not None


def is_lock_file(path: str) -> bool:
    return _LOCK_FILE.search(path) is not None


def is_generated(path: str) -> bool:
    return _GENERATED.search(path) is not None or is_lock_file(path)
