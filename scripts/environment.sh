# shellcheck shell=bash
# Sourced by the other scripts. Sets $root to the checkout and $prefix to the build environment, which it makes
# from environment.yml the first time.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${WARPSMITH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/warpsmith}

micromamba_url=${WARPSMITH_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-linux-64}
micromamba_sha256=${WARPSMITH_MICROMAMBA_SHA256:-9496f94a8b78c536573c93d946ec9bba74bd9ff79ee55aaa4b546e30db8f511b}

fail() {
  echo "warpsmith: $*" >&2
  exit 3
}

fetch_micromamba() {
  local target=$1 download=$1.download
  mkdir -p "$(dirname "$target")"
  echo "warpsmith: fetching micromamba from $micromamba_url" >&2
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$download" "$micromamba_url"
  else
    wget --quiet --output-document "$download" "$micromamba_url"
  fi || fail "could not download micromamba; install micromamba, mamba or conda and put it on the PATH"
  if [[ $(sha256sum <"$download") != "$micromamba_sha256 "* ]]; then
    rm -f "$download"
    fail "the downloaded micromamba has the wrong checksum; it was not run"
  fi
  chmod +x "$download"
  mv "$download" "$target"
}

# Prints the path of a program that can make conda environments.
find_installer() {
  local name
  for name in micromamba mamba conda; do
    if command -v "$name"; then return; fi
  done
  [[ -x $cache/bin/micromamba ]] || fetch_micromamba "$cache/bin/micromamba"
  echo "$cache/bin/micromamba"
}

make_environment() {
  local installer
  installer=$(find_installer) || exit
  echo "warpsmith: making the build environment in $prefix (once; about 3 GB)" >&2
  rm -rf "$prefix"
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$installer" env create --quiet --prefix "$prefix" --file "$root/environment.yml" >&2 ||
    fail "$installer could not make the environment; its message is above"
  touch "$prefix/.complete"
}

[[ $(uname -sm) == "Linux x86_64" ]] || fail "this is $(uname -sm), and warpsmith needs Linux on x86-64"
prefix=$cache/env-$(sha256sum <"$root/environment.yml" | cut -c1-12)
if [[ ! -e $prefix/.complete ]]; then
  mkdir -p "$cache"
  # The lock keeps two first runs from building the same environment at once.
  (flock 9 && { [[ -e $prefix/.complete ]] || make_environment; }) 9>"$cache/environment.lock" || exit
fi
export PATH=$prefix/bin:$PATH
