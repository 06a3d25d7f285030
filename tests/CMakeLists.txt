find_package(GTest REQUIRED)
include(GoogleTest)

# Tests may include any header.
include_directories(${PROJECT_SOURCE_DIR})

# Stand-ins for NVRTC and the driver, for the faults that cannot be had from the real ones.
foreach(fake nvrtc cuda)
  add_library(fake_${fake} SHARED fakes/${fake}.cpp)
  target_include_directories(fake_${fake} SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
  # Reproducers link them with whatever C++ compiler the machine has.
  target_link_options(fake_${fake} PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
  set_target_properties(fake_${fake} PROPERTIES OUTPUT_NAME ${fake} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)
endforeach()
set_target_properties(fake_cuda PROPERTIES SOVERSION 1)
target_sources(fake_cuda PRIVATE fakes/emulating.cpp)
target_link_libraries(fake_cuda PRIVATE ptx_machine)
add_executable(misbehave fakes/misbehave.cpp)
target_link_libraries(misbehave PRIVATE ${SECCOMP_LIBRARY})
set_target_properties(misbehave PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)

# Compiles the target's sources as one unit for each folder.
function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

add_subdirectory(fuzz)

file(GLOB test_sources CONFIGURE_DEPENDS support/*.cpp release/*.cpp generator/*.cpp harness/*.cpp scripts/*.cpp)
add_executable(warpsmith-tests ${test_sources})
unite_by_folder(warpsmith-tests)
# Beside warpsmith-child, as warpsmith itself is.
set_target_properties(warpsmith-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(warpsmith-tests PRIVATE check audit history cuda_language ptx_language GTest::gtest_main GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(warpsmith-tests PRIVATE WARPSMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(warpsmith-tests PRIVATE -O0 -Wno-missing-designated-field-initializers)
target_precompile_headers(warpsmith-tests PRIVATE ${common_headers} <gmock/gmock.h> <nlohmann/json.hpp>)
add_dependencies(warpsmith-tests warpsmith warpsmith-libfuzzer fake_nvrtc fake_cuda misbehave)
gtest_discover_tests(warpsmith-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
