#!/bin/sh
# Builds and runs the reproducer. Exit status: 1 if the bug shows, 0 if it does not, 2 if it cannot tell.
# CUDA_HOME chooses the toolkit. CLANG, NVCC, NVRTC_LIBRARY, PTXAS and NVJITLINK_LIBRARY choose single parts.
{% include "start.sh" %}
target=$cuda/targets/x86_64-linux
[ -d "$target" ] || target=$cuda
export CUDA_CACHE_DISABLE=1

limited() { timeout {{ seconds }} "$@"; }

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

{% if "clang" in tools %}
{% include "find_clang.sh" %}
{% endif %}
{% if "nvcc" in tools %}
{% include "find_nvcc.sh" %}
{% endif %}
{% if "nvrtc" in tools %}
{% include "find_nvrtc.sh" %}
{% endif %}
{% if "ptxas" in tools %}
{% include "find_ptxas.sh" %}
{% endif %}
{% if "either" in tools %}
if [ -n "${NVRTC_LIBRARY:-}" ] && [ -z "${PTXAS:-}" ]; then
{% include "find_nvrtc.sh" %}
assemble() { front_end {{ nvrtc_step }}; }
else
{% include "find_ptxas.sh" %}
assemble() { {{ ptxas_step }}; }
fi
{% endif %}
{% if "jit" in tools %}
helper jit -lcuda
{% endif %}
{% if "link" in tools %}
linker=$(first "${NVJITLINK_LIBRARY:-}" "$target"/lib*/libnvJitLink.so*) || cannot_tell "there is no libnvJitLink; set NVJITLINK_LIBRARY"
helper link "$linker"
{% endif %}

build() {
  {{ steps }}
}

{% if not runs %}
# The same steps must work on an empty source.
for file in {{ inputs }}; do
  case $file in
  *.ptx) sed '/^[[:space:]]*\.target/q' "$here/$file" >"$file" ;;
  *) echo "__global__ void ${file%.cu}() {}" >"$file" ;;
  esac
done
{% if whole_program %}
echo 'int main() {}' >>kernel.cu
{% endif %}
build || cannot_tell "these tools cannot build even an empty kernel so"
for file in {{ inputs }}; do cp "$here/$file" . || exit 2; done
if build; then echo "OK: it compiles" && exit 0; fi
echo "BUG: expected it to compile" && exit 1
{% else if whole_program %}
for file in {{ inputs }}; do cp "$here/$file" . || exit 2; done
build || cannot_tell "the program does not build"
# Without a GPU it would only print something else.
echo 'int main() { return cudaFree(0) != cudaSuccess; }' >probe.cu
mv program built && mv probe.cu kernel.cu && for file in unit*.cu; do : >"$file"; done
build && ./program || cannot_tell "CUDA does not start on this machine"
mv built program
export LC_ALL=C
sort "$here/expected.txt" >expected
tries={{ tries }}
while [ $((tries -= 1)) -ge 0 ]; do
  rm -rf fresh && mkdir fresh && cp program fresh || exit 2
{% if data_folder %}
  cp -R "$here/{{ data_folder }}/." fresh || exit 2
{% endif %}
  (cd fresh && limited env {{ run }}) >output
  status=$?
  awk -v status="$status" '{ print } END { print "exit status " status; print NR " lines" }' output |
    sed -E {{ times }} >actual
  sort actual | comm -23 expected - >missing
  if [ -s missing ]; then
    echo "BUG: expected these lines:" && head -n 8 missing
    echo "actual:" && grep -Fxv -f expected actual | head -n 8
    exit 1
  fi
done
echo "OK: the output is right"
{% else %}
for file in {{ inputs }}; do cp "$here/$file" . || exit 2; done
build || cannot_tell "the kernel does not build"
helper run -lcuda
tries={{ tries }}
status=0
while [ $((tries -= 1)) -ge 0 ] && [ "$status" -eq 0 ]; do
  ./run
  status=$?
done
[ "$status" -le 2 ] || cannot_tell "the reproducer ended with status $status"
exit "$status"
{% endif %}
