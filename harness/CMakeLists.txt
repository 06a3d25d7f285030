find_package(Boost 1.88 CONFIG REQUIRED COMPONENTS process)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)
# Only the headers: both libraries are opened at run time.
find_path(CUDA_INCLUDE_DIR nvrtc.h PATH_SUFFIXES targets/x86_64-linux/include REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

# The program finds its helpers beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(support STATIC ${support_sources})
target_link_libraries(support PUBLIC fmt::fmt Threads::Threads)

add_subdirectory(ptx)

file(GLOB child_sources CONFIGURE_DEPENDS child/*.cpp)
add_executable(warpsmith-child ${child_sources} sandbox/confine.cpp)
target_include_directories(warpsmith-child SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
target_link_libraries(warpsmith-child PRIVATE support ptx ${SECCOMP_LIBRARY} ${CMAKE_DL_LIBS})

# Any host compiler links this, so it brings its own C++ library and shows only C functions.
file(GLOB host_sources CONFIGURE_DEPENDS execute/host/*.cpp)
add_library(warpsmith-host SHARED ${host_sources})
target_link_libraries(warpsmith-host PRIVATE operations)
target_link_options(warpsmith-host PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/execute/host/exports.map)

file(GLOB harness_sources CONFIGURE_DEPENDS sandbox/process.cpp sandbox/spawner.cpp compile/*.cpp execute/*.cpp
     oracle/*.cpp triage/*.cpp feedback/*.cpp corpus/*.cpp campaign/*.cpp report/*.cpp bench/*.cpp)
add_library(harness STATIC ${harness_sources})
target_link_libraries(harness PUBLIC generator support ptx PRIVATE Boost::process nlohmann_json::nlohmann_json SQLite3::SQLite3)
target_compile_definitions(harness PRIVATE BOOST_PROCESS_V2_DISABLE_NOTIFY_FORK WARPSMITH_VERSION="${PROJECT_VERSION}"
                           WARPSMITH_BUILD_PREFIX="${CMAKE_PREFIX_PATH}")
target_precompile_headers(harness PRIVATE ${WARPSMITH_COMMON_HEADERS})
add_dependencies(harness warpsmith-child warpsmith-host)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(warpsmith ${cli_sources})
target_link_libraries(warpsmith PRIVATE harness CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(warpsmith PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 takes long to optimize.
target_compile_options(warpsmith PRIVATE -O0)
target_precompile_headers(warpsmith PRIVATE ${WARPSMITH_COMMON_HEADERS})

# libFuzzer runs its own program again for merges and jobs, so this cannot be a command of warpsmith. Nothing is
# instrumented: the output features are its only signal.
file(GLOB libfuzzer_sources CONFIGURE_DEPENDS libfuzzer/*.cpp)
add_executable(warpsmith-libfuzzer ${libfuzzer_sources})
target_link_libraries(warpsmith-libfuzzer PRIVATE harness)
target_link_options(warpsmith-libfuzzer PRIVATE -fsanitize=fuzzer)
target_precompile_headers(warpsmith-libfuzzer PRIVATE ${WARPSMITH_COMMON_HEADERS})
