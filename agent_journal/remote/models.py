"""Download a sentence model from Hugging Face."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from agent_journal.model.errors import MachineError, UsageError
from agent_journal.model.wording import one_line


def download(name: str, alternatives: Sequence[str], folder: str) -> None:
    """Put the first of these files that the model has into `folder`."""
    from huggingface_hub import errors, hf_hub_download

    try:
        for file in alternatives:
            with contextlib.suppress(errors.RemoteEntryNotFoundError):
                hf_hub_download(name, file, local_dir=folder)
                return
    except Exception as error:  # those of the hub, the network and the disk share no base
        raise MachineError(f"{name} could not be downloaded: {one_line(str(error), 300)}") from None
    raise UsageError(f"the model {name} has no {' or '.join(alternatives)}")
