nvrtc=$(first "${NVRTC_LIBRARY:-}" "$target"/lib*/libnvrtc.so*) || cannot_tell "there is no libnvrtc; set NVRTC_LIBRARY"
helper nvrtc "$nvrtc"
front_end() { with_library "$nvrtc" ./nvrtc "$@" -I"$target/include" -I"$target/include/cccl"; }
