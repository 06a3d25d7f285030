clang=${CLANG:-clang++}
command -v "$clang" >/dev/null || cannot_tell "there is no clang; set CLANG"
libdevice=$(first "$target/nvvm/libdevice" "$cuda/nvvm/libdevice") || cannot_tell "there is no libdevice; set CUDA_HOME"
# clang includes this header of cuRAND, which many installs lack.
: >"$work/curand_mtgp32_kernel.h"
front_end() {
  limited "$clang" --cuda-path="${libdevice%/nvvm/libdevice}" -idirafter "$work" -idirafter "$target/include/cccl" \
    -B "$cuda/bin" -L "$target/lib" -L "$cuda/lib64" "$@"
}
