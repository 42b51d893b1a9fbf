from tests.loading.conftest import (  # noqa: F401
    any_site,
    every_site,
    make_site,
    postgres,
    postgres_site,
    shared_site,
    site,
)
