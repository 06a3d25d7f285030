# The build environment. scripts/build makes it once, in the user's cache folder.
name: warpsmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22.1.0
  - clang-tools=22.1.0
  - compiler-rt=22.1.0
  - gxx=15.3.0
  - lld=22.1.0
  - llvm-tools=22.1.0
  - sysroot_linux-64=2.34
  - cmake=4.4.4
  - ninja=1.13.2
  - patchelf=0.19.2
  - shellcheck=0.11.0
  - cuda-version=13.0
  - cuda-nvrtc-dev=13.0.88
  - cuda-driver-dev=13.0.96
  - cuda-cudart-dev=13.0.96
  - cuda-nvdisasm=13.0.85
  - cuda-nvcc-tools=13.0.88
  - cuda-nvcc-dev_linux-64=13.0.88
  - cuda-nvvm-tools=13.0.88
  - cuda-nvvm-impl=13.0.88
  - libnvjitlink-dev=13.0.88
  - libboost-devel=1.91.0
  - libarchive=3.8.7=lgpl*
  - zlib=1.3.2
  - libseccomp=2.6.0
  - sqlite=3.53.4
  - cli11=2.7.2
  - fmt=12.2.0
  - nlohmann_json=3.12.0
  - tomlplusplus=3.3.0
  - gtest=1.18.0
