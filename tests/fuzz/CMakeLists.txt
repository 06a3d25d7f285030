# Each .cpp here is a libFuzzer target. scripts/fuzz-parsers runs them.

# The code under test is compiled a second time, with sanitizers. It comes first when linking, and the first
# definition wins, so the ordinary libraries supply only the rest.
file(GLOB sanitized_sources CONFIGURE_DEPENDS
     ../../generator/cuda/program/*.cpp ../../generator/cuda/reference/*.cpp ../../generator/cuda/emit/*.cpp
     ../../generator/cuda/mutate/*.cpp ../../generator/ptx/form/*.cpp ../../generator/ptx/machine/*.cpp
     ../../generator/ptx/program/*.cpp ../../generator/ptx/launches/*.cpp ../../harness/feedback/*.cpp)
foreach(source generator/cuda/edit/tidy harness/support/duration harness/support/privacy generator/core/text
        harness/support/toml harness/support/words harness/model/arch harness/model/message harness/compilers/compiler
        harness/compilers/toolkit harness/compilers/user_flags harness/compilers/refusal
        harness/targets/host_source harness/check/source_file harness/check/own_headers harness/check/source_tokens
        harness/check/source_reasons
        harness/check/data_file harness/check/launch harness/support/demangle harness/bugs/bug_files
        harness/bugs/launch_files harness/bugs/spelling harness/bugs/stored_json harness/languages/profile_file
        harness/bugs/bug_index harness/bugs/mark_file harness/bugs/migration harness/support/archive harness/support/unicode
        harness/support/elf harness/bugs/program_inputs harness/check/launch_notes)
  list(APPEND sanitized_sources ${PROJECT_SOURCE_DIR}/${source}.cpp)
endforeach()
add_library(sanitized OBJECT EXCLUDE_FROM_ALL ${sanitized_sources})
unite_by_folder(sanitized)
target_link_libraries(sanitized PUBLIC check campaign cuda_language ptx_language nlohmann_json::nlohmann_json)
target_compile_definitions(sanitized PUBLIC _GLIBCXX_ASSERTIONS WARPSMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(sanitized PUBLIC -O0 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link
                       -fno-sanitize-recover=all)
target_link_options(sanitized PUBLIC -fsanitize=address,undefined,fuzzer LINKER:--allow-multiple-definition)
target_precompile_headers(sanitized PRIVATE ${common_headers})
target_include_directories(sanitized PRIVATE ${PROJECT_BINARY_DIR}/harness/embedded)

add_custom_target(fuzzers)
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${fuzz_sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz-${name} PRIVATE sanitized)
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
  add_dependencies(fuzzers fuzz-${name})
endforeach()
