"""The cases of every language, pinned and checked by the real command."""

import pytest

from tests.code.cases import CASES, SAMPLES
from tests.support.repos import decision


@pytest.mark.parametrize("language", SAMPLES)
def test_each_case_of_a_language(repo, language):
    sample = SAMPLES[language]
    cases = {f"{n}/{c.path}": c for n, c in enumerate(CASES) if c.id.startswith(f"{language}: ")}
    repo.write(
        {path: case.before for path, case in cases.items()} | {sample["path"]: sample["source"]}
    )
    present = [*sample["names"], *(k for k, v in sample["spellings"].items() if len(v) == 1)]
    repo.record_all(
        [
            decision("edits", *(f"{path}:{case.symbol}" for path, case in cases.items())),
            decision("names", *(f"{sample['path']}:{name}" for name in present + sample["absent"])),
        ]
    )
    repo.commit()
    repo.commit(
        {path: case.after for path, case in cases.items()}
        | {sample["path"]: sample["source"] + "\n"}
    )
    findings = repo.clone("cut", "--depth=1").findings()
    as_text = sample.get("as_text", ())
    by_text = [f["ref"].partition(":")[2] for f in findings if f["method"] != "syntax"]
    assert by_text == list(as_text)
    found = [
        (f["status"], tuple(f.get("changes", ()) if f["status"] == "drifted" else ()))
        for f in findings
    ]
    assert dict(zip((case.id for case in cases.values()), found, strict=False)) == {
        case.id: (case.status, case.changes) for case in cases.values()
    }
    reasons = [finding["reason"] for finding in findings[len(cases) :]]
    there = dict.fromkeys(as_text, "present") | dict.fromkeys(sample.get("used", ()), "elsewhere")
    undefined = [there.get(name, "symbol-missing") for name in sample["absent"]]
    assert reasons == ["unchanged"] * len(present) + undefined
