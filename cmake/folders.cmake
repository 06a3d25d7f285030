# Each folder of sources is one target. It sees its own headers and those of the folders that it uses, which must
# have been declared before it. So an include that would close a cycle does not compile.

# Parsing these again for each file is most of a build's time. Targets share one of two precompiled headers.
set(common_headers <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span>
    <string> <thread> <unordered_map> <unordered_set> <vector> <fmt/format.h> <fmt/ranges.h>)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
foreach(kind hot cold)
  add_library(${kind}_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${kind}_headers PUBLIC fmt::fmt)
  target_precompile_headers(${kind}_headers PRIVATE ${common_headers})
endforeach()
target_compile_options(cold_headers PRIVATE -O0)
target_link_libraries(cold_headers PUBLIC nlohmann_json::nlohmann_json)
target_precompile_headers(cold_headers PRIVATE <nlohmann/json.hpp>)

# add_folder(NAME [PROGRAM name | SHARED name] [COLD | ROUNDS] [USES folders...] [LINKS libraries...])
# The target of a/b is a_b. What a folder LINKS stays hidden from the folders that use it.
# A COLD folder has no hot code, and is not optimized. It may use the JSON library.
# One that ROUNDS changes the rounding mode, which no precompiled header is built for.
function(add_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD;ROUNDS" "PROGRAM;SHARED" "USES;LINKS")
  foreach(used IN LISTS arg_USES)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "${name} uses ${used}, which is not declared before it; folders must not form a cycle")
    endif()
  endforeach()

  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  string(REPLACE "/" "_" target ${name})
  if(arg_PROGRAM)
    set(target ${arg_PROGRAM})
    add_executable(${target} ${sources})
  elseif(arg_SHARED)
    set(target ${arg_SHARED})
    add_library(${target} SHARED ${sources})
  else()
    add_library(${target} STATIC ${sources})
  endif()

  # A folder is compiled and linted as one unit, since the headers cost more than the code. So the names in its
  # unnamed namespaces must differ.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  # A root of includes with a link to this one folder in it.
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME half)
  cmake_path(GET name PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${half}/${parent})
  file(CREATE_LINK ${folder} ${root}/${half}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})

  target_link_libraries(${target} PUBLIC fmt::fmt ${arg_USES} PRIVATE ${arg_LINKS})
  if(arg_COLD)
    target_compile_options(${target} PRIVATE -O0)
    target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json)
    target_precompile_headers(${target} REUSE_FROM cold_headers)
  elseif(arg_ROUNDS)
    target_compile_options(${target} PRIVATE -frounding-math)
  else()
    target_precompile_headers(${target} REUSE_FROM hot_headers)
  endif()
endfunction()
