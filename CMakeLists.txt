cmake_minimum_required(VERSION 3.25)
project(warpsmith VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# The GNU dialect makes __int128 an integer type for the standard library.
set(CMAKE_CXX_EXTENSIONS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LINKER_TYPE LLD)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# The reference computes IEEE results bit for bit, so nothing may be contracted into a fused multiply-add.
add_compile_options(-fPIC -ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Werror)
add_link_options(LINKER:--as-needed)
add_compile_definitions(WARPSMITH_VERSION="${PROJECT_VERSION}")

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

include(cmake/folders.cmake)
add_subdirectory(generator)
add_subdirectory(harness)

include(cmake/install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
