"""The source's side: `serve COMMAND…` with the servers running, `change COUNT SEED`, or `compare`."""

import os
import pathlib
import subprocess
import sys
import tempfile

from tests.support.databases import Postgres, Sqlite
from tests.support.shop import Workload, customers_in, open_shop

action, *arguments = sys.argv[1:]
if action == "serve":
    with tempfile.TemporaryDirectory() as folder, open_shop(pathlib.Path(folder), 300) as (kafka, url):
        sys.exit(subprocess.call(arguments, env=os.environ | {"BROKERS": kafka.address, "SHOP_URL": url}))
elif action == "change":
    Workload(int(arguments[1])).run(os.environ["SHOP_URL"], os.environ["BROKERS"], int(arguments[0]))
else:
    source = customers_in(Postgres(os.environ["SHOP_URL"]))
    if customers_in(Sqlite("customers.db")) != source:
        sys.exit("The mirror differs from its source.")
    print(f"The mirror equals its source in all {len(source)} rows, value for value.")
