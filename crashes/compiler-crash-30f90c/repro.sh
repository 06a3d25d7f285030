#!/bin/sh
# Builds and runs the reproducer. Exit status: 1 if the bug shows, 0 if it does not, 2 if it cannot tell.
# CUDA_HOME chooses the toolkit. CLANG, NVCC, NVRTC_LIBRARY, PTXAS and NVJITLINK_LIBRARY choose single parts.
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
target=$cuda/targets/x86_64-linux
[ -d "$target" ] || target=$cuda
export CUDA_CACHE_DISABLE=1

limited() { timeout 120 "$@"; }

# Builds NAME.cpp with a library. The library's folder comes first on the search path.
helper() {
  "${CXX:-c++}" -std=c++14 -pthread -I"$target/include" "$here/$1.cpp" "$2" -L"$target/lib/stubs" -L"$cuda/lib64/stubs" \
    -o "$work/$1" || cannot_tell "$1.cpp does not build"
}

# Runs a helper with that library and no other of its name.
with_library() {
  library=$1
  shift
  ln -sf "$library" ./chosen.so
  limited env LD_PRELOAD=./chosen.so LD_LIBRARY_PATH="$(dirname "$library")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$@"
}

if [ -n "${NVRTC_LIBRARY:-}" ] && [ -z "${PTXAS:-}" ]; then
nvrtc=$(first "${NVRTC_LIBRARY:-}" "$target"/lib*/libnvrtc.so*) || cannot_tell "there is no libnvrtc; set NVRTC_LIBRARY"
helper nvrtc "$nvrtc"
front_end() { with_library "$nvrtc" ./nvrtc "$@" -I"$target/include" -I"$target/include/cccl"; }
assemble() { front_end kernel.ptx kernel.cubin -arch=sm_121 -Xptxas=-O3; }
else
ptxas=$(first "${PTXAS:-}" "$cuda/bin/ptxas") || ptxas=$(command -v ptxas) || cannot_tell "there is no ptxas; set PTXAS"
assemble() { limited "$ptxas" -arch=sm_121 -O3 kernel.ptx -o kernel.cubin; }
fi

build() {
  assemble
}

# The same steps must work on an empty source.
for file in kernel.ptx; do
  case $file in
  *.ptx) sed '/^[[:space:]]*\.target/q' "$here/$file" >"$file" ;;
  *) echo "__global__ void ${file%.cu}() {}" >"$file" ;;
  esac
done
build || cannot_tell "these tools cannot build even an empty kernel so"
for file in kernel.ptx; do cp "$here/$file" . || exit 2; done
if build; then echo "OK: it compiles" && exit 0; fi
echo "BUG: expected it to compile" && exit 1
