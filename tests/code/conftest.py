import pytest


@pytest.fixture(autouse=True)
def bare_interpreters(unmeasured):
    """These tests start Python only to see which modules get loaded."""
