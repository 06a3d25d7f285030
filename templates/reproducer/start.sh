cannot_tell() {
  echo "cannot tell: $*" >&2
  exit 2
}
here=$(cd "$(dirname "$0")" && pwd) || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2
cuda=${CUDA_HOME:-/usr/local/cuda}
if [ ! -d "$cuda" ] && command -v nvcc >/dev/null; then cuda=$(dirname "$(dirname "$(command -v nvcc)")"); fi

# Prints the first of its arguments that exists.
first() {
  for candidate in "$@"; do
    if [ -e "$candidate" ]; then echo "$candidate" && return; fi
  done
  return 1
}
