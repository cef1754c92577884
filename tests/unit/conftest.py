import pytest


@pytest.fixture(autouse=True)
def bare_interpreters(unmeasured):
    """A unit test starts Python only to see which modules get loaded."""
