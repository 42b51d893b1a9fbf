import pytest

from tests.feeds.support import Hook
from tests.loading.conftest import every_site, make_site, postgres, postgres_site, shared_site, site  # noqa: F401
from tests.support.pgp import Gpg


@pytest.fixture(scope="session")
def gpg():
    with Gpg() as keyring:
        yield keyring


@pytest.fixture
def hook():
    with Hook() as server:
        yield server
