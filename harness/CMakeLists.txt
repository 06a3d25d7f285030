find_package(Boost 1.88 CONFIG REQUIRED COMPONENTS process)
find_package(CLI11 REQUIRED)
find_package(inja REQUIRED)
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

add_folder(support USES core LINKS Boost::headers Threads::Threads ${ARCHIVE_LIBRARY} ZLIB::ZLIB)
target_link_options(support INTERFACE LINKER:--gc-sections)
add_folder(templates LINKS nlohmann_json::nlohmann_json pantor::inja)
add_folder(model USES support)
# Only a folder that LINKS a language sees its headers.
add_folder(languages USES model LINKS cuda_language ptx_language)
add_folder(sandbox USES model LINKS Boost::process ${SECCOMP_LIBRARY})
add_folder(compilers USES sandbox LINKS ptx_form templates)
add_folder(targets USES sandbox LINKS cuda_language)
add_folder(lab USES compilers targets)
add_folder(feedback USES support LINKS ptx_form)
add_folder(grouping USES model)
add_folder(triage USES lab feedback grouping languages)
add_folder(check USES triage LINKS ptx_launches nlohmann_json::nlohmann_json)
add_folder(bugs USES triage LINKS nlohmann_json::nlohmann_json)
add_folder(report USES bugs LINKS templates)
add_folder(corpus USES lab feedback languages)
add_folder(campaign USES report corpus LINKS SQLite3::SQLite3)
add_folder(history USES campaign LINKS nlohmann_json::nlohmann_json)
add_folder(audit COLD USES campaign LINKS cuda_language ptx_language)
add_folder(bench COLD USES history LINKS cuda_language)
add_folder(cli COLD PROGRAM warpsmith USES check audit bench LINKS cuda_language ptx_language CLI11::CLI11)

file(GLOB template_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/templates/*/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template_files})
foreach(path IN LISTS template_files)
  file(READ ${path} text)
  string(REGEX REPLACE ".*/([^/]*)/([^/]*)" "\"\\1\", \"\\2\"" names ${path})
  string(APPEND template_rows "{${names}, R\"template(${text})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/template_files.inc CONTENT "@template_rows@" @ONLY)
target_include_directories(templates PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/crashes/index.json)
file(READ ${PROJECT_SOURCE_DIR}/crashes/index.json catalogue_index)
file(CONFIGURE OUTPUT embedded/catalogue_index.inc CONTENT "R\"index(@catalogue_index@)index\"\n" @ONLY)
target_include_directories(bugs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)

set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS WARPSMITH_BUILD_PREFIX="${CMAKE_PREFIX_PATH}")
target_compile_definitions(sandbox PRIVATE BOOST_PROCESS_V2_DISABLE_NOTIFY_FORK)

add_folder(children/child PROGRAM warpsmith-child USES sandbox ptx_machine LINKS ${CMAKE_DL_LIBS})
target_include_directories(warpsmith-child SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})

add_folder(children/host_runtime SHARED warpsmith-host USES sandbox cuda_reference)

# A user's program links this in the place of CUDA's runtime.
add_folder(children/emulated_runtime SHARED warpsmith-cudart USES sandbox ptx_machine)
target_include_directories(warpsmith-cudart SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})

foreach(folder_and_name host_runtime:host emulated_runtime:cudart)
  string(REPLACE ":" ";" both ${folder_and_name})
  list(POP_FRONT both folder name)
  # Any host compiler links these, so each brings its own C++ library and shows only C functions.
  set_target_properties(warpsmith-${name} PROPERTIES DEFINE_SYMBOL "")
  target_link_options(warpsmith-${name} PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/children/${folder}/exports.map)
endforeach()
add_dependencies(warpsmith warpsmith-child warpsmith-host warpsmith-cudart)

# libFuzzer runs its own program again for merges and jobs, so this cannot be a command of warpsmith. Nothing is
# instrumented: the output features are its only signal.
add_folder(libfuzzer COLD PROGRAM warpsmith-libfuzzer USES campaign LINKS CLI11::CLI11)
target_link_options(warpsmith-libfuzzer PRIVATE -fsanitize=fuzzer)
add_dependencies(warpsmith-libfuzzer warpsmith-child warpsmith-host)
