# Clang, for the sanitizers and libFuzzer. It builds those variants in half the time that GCC takes.
name: filedge-sanitizers
channels:
  - conda-forge
dependencies:
  - clangxx=22
  - compiler-rt=22
  - llvm-tools=22
