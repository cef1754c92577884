"""Decision records to import, and what came of them."""

ADR = "docs/adr"


def record(status="Accepted", title="Bound the queue", text="We bound it."):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{text}\n"


def add(repo, files, **options):
    repo.commit({f"{ADR}/{name}": text for name, text in files.items()}, **options)


def entries(repo):
    return {entry["id"]: entry for entry in repo.api.show()["entries"]}


def states(repo):
    return {name: entry["state"] for name, entry in entries(repo).items()}
