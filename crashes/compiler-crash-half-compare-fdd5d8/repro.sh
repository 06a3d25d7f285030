#!/bin/sh
# Builds and runs the reproducer. Exit status: 1 if the bug shows, 0 if it does not, 2 if it cannot tell.
#   ./repro.sh [nvcc|nvrtc]
# CUDA_HOME chooses the toolkit. NVRTC_LIBRARY, the path of a libnvrtc.so, chooses another NVRTC.
form=${1:-nvrtc}
preload=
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

case $form in
nvcc)
  nvcc=$(first "${NVCC:-}" "$cuda/bin/nvcc") || nvcc=$(command -v nvcc) || cannot_tell "there is no nvcc; set CUDA_HOME"
  cp "$here/repro.cu" . || exit 2
  echo '__global__ void empty() {}' >empty.cu
  "$nvcc" -arch=sm_90 -Xptxas=-O3 -cubin empty.cu || cannot_tell "this nvcc cannot build even an empty kernel so"
  if timeout 20 "$nvcc" -arch=sm_90 -Xptxas=-O3 -cubin repro.cu; then echo "OK: it compiles" && exit 0; fi
  echo "BUG: expected it to compile" && exit 1
  ;;
nvrtc)
  target=$cuda/targets/x86_64-linux
  header=$(first "$cuda/include/nvrtc.h" "$target/include/nvrtc.h") || cannot_tell "there is no nvrtc.h; set CUDA_HOME"
  library=${NVRTC_LIBRARY:-$(first "$cuda"/lib64/libnvrtc.so* "$cuda"/lib/libnvrtc.so* "$cuda"/lib/x86_64-linux-gnu/libnvrtc.so*)}
  [ -e "$library" ] || cannot_tell "there is no libnvrtc; set CUDA_HOME or NVRTC_LIBRARY"
  "${CXX:-c++}" -std=c++14 -pthread -I"$(dirname "$header")" "$here/repro_nvrtc.cpp" "$library" \
    -L"$cuda/lib64/stubs" -L"$target/lib/stubs" -o repro ||
    cannot_tell "the reproducer does not build"
  LD_LIBRARY_PATH=$(dirname "$library")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  NVRTC_INCLUDE=-I$(dirname "$header")
  export LD_LIBRARY_PATH NVRTC_INCLUDE NVRTC_INCLUDE_CCCL="$NVRTC_INCLUDE/cccl"
  # Preloaded, it wins over another NVRTC on a search path that the compiler has built in.
  ln -s "$library" chosen.so && preload=./chosen.so
  ;;
*) cannot_tell "the form is nvcc or nvrtc, not $form" ;;
esac

tries=1
status=0
while [ $((tries -= 1)) -ge 0 ] && [ "$status" -eq 0 ]; do
  LD_PRELOAD=$preload ./repro
  status=$?
done
case $status in
0 | 1 | 2) exit "$status" ;;
132 | 134 | 135 | 136 | 139) echo "BUG: the compiler died of signal $((status - 128))" && exit 1 ;;
*) cannot_tell "the reproducer ended with status $status" ;;
esac
