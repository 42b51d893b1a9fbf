import pytest

from tests.loading.conftest import make_site, postgres, postgres_site, shared_site, site  # noqa: F401
from tests.site.pages import Server, exported
from tests.support.chromium import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(params=["exported", "served"])
def publish(request):
    """Gives the site's URL."""
    return exported if request.param == "exported" else lambda *given: Server(*given).url
