find_package(Boost 1.88 CONFIG REQUIRED COMPONENTS process)
find_package(CLI11 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
# With --gc-sections, the static library brings in only the formats that are used. The shared one needs 45 MB of others.
find_library(ARCHIVE_LIBRARY libarchive.a REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)
# Only the headers: both libraries are opened at run time.
find_path(CUDA_INCLUDE_DIR nvrtc.h PATH_SUFFIXES targets/x86_64-linux/include REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

# The program finds its helpers beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_folder(support LINKS Boost::headers Threads::Threads ${ARCHIVE_LIBRARY} ZLIB::ZLIB)
target_link_options(support INTERFACE LINKER:--gc-sections)
add_folder(model USES support explain)
add_folder(sandbox USES model LINKS Boost::process ${SECCOMP_LIBRARY})
add_folder(compilers USES sandbox grammar)
add_folder(targets USES sandbox)
add_folder(lab USES compilers targets)
# The emulator shares no meanings with the reference, or one mistake could hide in both. It uses `program` only for
# the names of integer types.
add_folder(ptx ROUNDS USES program support)
add_folder(triage USES lab reduce ptx)
add_folder(check USES triage)
add_folder(bugs USES triage LINKS nlohmann_json::nlohmann_json)
add_folder(report USES bugs)
add_folder(feedback USES support program)
add_folder(corpus USES lab feedback reduce)
add_folder(campaign USES report corpus mutate LINKS SQLite3::SQLite3)
add_folder(audit COLD USES campaign)
add_folder(bench COLD USES campaign)
add_folder(cli COLD PROGRAM warpsmith USES check audit bench LINKS CLI11::CLI11)

set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS WARPSMITH_BUILD_PREFIX="${CMAKE_PREFIX_PATH}")
target_compile_definitions(sandbox PRIVATE BOOST_PROCESS_V2_DISABLE_NOTIFY_FORK)

add_folder(child PROGRAM warpsmith-child USES sandbox ptx LINKS ${CMAKE_DL_LIBS})
target_include_directories(warpsmith-child SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})

add_folder(host_runtime SHARED warpsmith-host USES sandbox)

# A user's program links this in the place of CUDA's runtime.
add_folder(emulated_runtime SHARED warpsmith-cudart USES sandbox ptx)
target_include_directories(warpsmith-cudart SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})

foreach(folder_and_name host_runtime:host emulated_runtime:cudart)
  string(REPLACE ":" ";" both ${folder_and_name})
  list(POP_FRONT both folder name)
  # Any host compiler links these, so each brings its own C++ library and shows only C functions.
  set_target_properties(warpsmith-${name} PROPERTIES DEFINE_SYMBOL "")
  target_link_options(warpsmith-${name} PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
endforeach()
add_dependencies(warpsmith warpsmith-child warpsmith-host warpsmith-cudart)

# libFuzzer runs its own program again for merges and jobs, so this cannot be a command of warpsmith. Nothing is
# instrumented: the output features are its only signal.
add_folder(libfuzzer PROGRAM warpsmith-libfuzzer USES campaign)
target_link_options(warpsmith-libfuzzer PRIVATE -fsanitize=fuzzer)
add_dependencies(warpsmith-libfuzzer warpsmith-child warpsmith-host)
