# An earlier DuckDB, as users' other tools may have. It relies on positions in the file that later ones ignore.
name: earlier-duckdb
channels:
  - conda-forge
dependencies:
  - python=3.12
  - python-duckdb=1.2
