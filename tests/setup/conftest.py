import pytest

from tests.setup.samples import Start


@pytest.fixture
def start(filedge):
    return Start(filedge)
