# Linters, test servers and benchmark peers. Python packages are in requirements.txt.
name: filedge-tools
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  # From 22 on clang-tidy skips system headers, which makes it five times faster.
  - clang-tools=22
  - clang=22
  - shellcheck
  - postgresql=18
  - openjdk=21
  - maven
  - kafkacat
  - gnupg
  # GnuPG needs SQLite, and without this bound the solver picks a 3.32 shell.
  - sqlite>=3.50
  - libfaketime
  - time
