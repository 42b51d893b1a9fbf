# shellcheck shell=bash
# Creates the conda environments that ./dev uses. They live in the user's cache folder under the
# hash of their definition, so checkouts share them and an edited definition gets a new one.

FILEDGE_CACHE=${FILEDGE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/filedge}
if [[ $FILEDGE_CACHE == *[[:space:]]* ]]; then
  # Conda packages write their prefix, unquoted, into scripts and compiler settings.
  FILEDGE_CACHE=/var/tmp/filedge-cache-$(id -u)
  (umask 077 && mkdir -p "$FILEDGE_CACHE")
fi
export FILEDGE_CACHE

fail() {
  echo "dev: $*" >&2
  exit 1
}

# create_with_rattler PREFIX PACKAGE...
create_with_rattler() {
  local site=$FILEDGE_CACHE/rattler
  command -v python3 >/dev/null || fail "install micromamba, mamba, conda or python3, then run this again"
  if ! PYTHONPATH=$site python3 -c 'import rattler' 2>/dev/null; then
    local pip=(python3 -m pip)
    if ! "${pip[@]}" --version >/dev/null 2>&1; then
      python3 -m venv "$FILEDGE_CACHE/pip" || fail "this python3 has neither pip nor venv; install one of them"
      pip=("$FILEDGE_CACHE/pip/bin/python" -m pip)
    fi
    "${pip[@]}" install --quiet --upgrade --target "$site" 'py-rattler>=0.20,<1'
  fi
  PYTHONPATH=$site python3 tools/create_environment.py "$@"
}

create_conda_environment() {
  local definition=$1 prefix=$2 installer packages
  mapfile -t packages < <(sed -n '/^dependencies:/,$ s/^  - //p' "$definition")
  for installer in micromamba mamba conda; do
    if command -v "$installer" >/dev/null; then
      "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
      return
    fi
  done
  create_with_rattler "$prefix" "${packages[@]}"
}

# ensure_environment PREFIX DEFINITION [REQUIREMENTS]
ensure_environment() {
  local prefix=$1 definition=$2 requirements=${3:-}
  mkdir -p "$FILEDGE_CACHE/envs"
  [[ -O $FILEDGE_CACHE ]] || fail "$FILEDGE_CACHE belongs to another user; set FILEDGE_CACHE to a folder of yours"
  [[ -f $prefix/.complete ]] && return
  (
    flock 9
    [[ -f $prefix/.complete ]] && exit
    echo "dev: installing $definition into $prefix (first time only)" >&2
    rm -rf "$prefix"
    create_conda_environment "$definition" "$prefix" >&2
    if [[ -n $requirements ]]; then
      "$prefix/bin/python" -m pip install --quiet --root-user-action=ignore --requirement "$requirements" >&2
    fi
    touch "$prefix/.complete"
  ) 9>"$FILEDGE_CACHE/envs/.${prefix##*/}.lock"
}

definition_hash() {
  grep -hv '^ *#' "$@" | sha256sum | cut -c1-12
}

use_build_environment() {
  [[ ${using_build_environment:-} ]] && return
  using_build_environment=yes
  FILEDGE_BUILD_ENV=$FILEDGE_CACHE/envs/build-$(definition_hash environment.yml)
  ensure_environment "$FILEDGE_BUILD_ENV" environment.yml
  export FILEDGE_BUILD_ENV PATH=$FILEDGE_BUILD_ENV/bin:$PATH
  export CCACHE_DIR=$FILEDGE_CACHE/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
  # The compiler finds its environment's headers unasked, so two environments give the same command lines.
  export CCACHE_NAMESPACE=${FILEDGE_BUILD_ENV##*/}
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

use_tools_environment() {
  FILEDGE_TOOLS_ENV=$FILEDGE_CACHE/envs/tools-$(definition_hash tests/environment.yml tests/requirements.txt)
  ensure_environment "$FILEDGE_TOOLS_ENV" tests/environment.yml tests/requirements.txt
  export FILEDGE_TOOLS_ENV PATH=$FILEDGE_TOOLS_ENV/bin:$PATH
  export FILEDGE_POSTGRES=$FILEDGE_TOOLS_ENV
  if [[ $EUID == 0 ]]; then
    # The server refuses to run as root, and no other user can read root's cache folder.
    FILEDGE_POSTGRES=/var/tmp/filedge-postgres-$(definition_hash tests/postgres-environment.yml)
    [[ ! -e $FILEDGE_POSTGRES || -O $FILEDGE_POSTGRES ]] || fail "$FILEDGE_POSTGRES belongs to another user"
    (umask 022 && ensure_environment "$FILEDGE_POSTGRES" tests/postgres-environment.yml)
  fi
}

# A peer has an environment of its own, so that only the tests that start it wait for its download.
print_peer_environment() {
  local folder=tests/peers/${1:-} prefix
  local definitions=("$folder/environment.yml")
  [[ -f $folder/environment.yml ]] || fail "there is no $folder/environment.yml"
  [[ -f $folder/requirements.txt ]] && definitions+=("$folder/requirements.txt")
  prefix=$FILEDGE_CACHE/envs/$1-$(definition_hash "${definitions[@]}")
  ensure_environment "$prefix" "${definitions[@]}"
  echo "$prefix"
}
