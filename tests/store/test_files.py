import os

from agent_journal.store import files


def test_a_file_system_without_hard_links(tmp_path, monkeypatch):
    def refuse(*args, **options):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    files.create_all(str(tmp_path), {"a/b.yaml": b"whole"})
    assert {p.name: p.read_bytes() for p in (tmp_path / "a").iterdir()} == {"b.yaml": b"whole"}
