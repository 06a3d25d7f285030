# What `cmake --install` and the archive hold. The component `program` alone is a bundle.

# The programs find their helpers beside their resolved path, so bin/ has only links.
set(home libexec/warpsmith)
find_program(PATCHELF patchelf)
configure_file(cmake/relocate.cmake.in relocate.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/relocate.cmake ALL_COMPONENTS)

add_custom_target(programs ALL)

function(install_binary target component)
  add_dependencies(programs ${target})
  install(TARGETS ${target} DESTINATION ${home} COMPONENT ${component})
  install(CODE "relocate($<TARGET_FILE_NAME:${target}>)" COMPONENT ${component})
endfunction()

function(install_command target component)
  install_binary(${target} ${component})
  install(CODE "link_from_bin(${target})" COMPONENT ${component})
endfunction()

install_command(warpsmith program)
install_binary(warpsmith-child program)
install_binary(warpsmith-host program)
install_binary(warpsmith-cudart program)
install_command(warpsmith-libfuzzer libfuzzer)

function(install_completion shell folder name)
  add_custom_command(OUTPUT completion.${shell} COMMAND warpsmith completion ${shell} > completion.${shell}
                     DEPENDS warpsmith)
  target_sources(programs PRIVATE ${PROJECT_BINARY_DIR}/completion.${shell})
  install(FILES ${PROJECT_BINARY_DIR}/completion.${shell} DESTINATION share/${folder} RENAME ${name})
endfunction()

install_completion(bash bash-completion/completions warpsmith)
install_completion(zsh zsh/site-functions _warpsmith)
install_completion(fish fish/vendor_completions.d warpsmith.fish)

install(DIRECTORY corpus crashes DESTINATION share/warpsmith USE_SOURCE_PERMISSIONS OPTIONAL)
install(PROGRAMS scripts/slurm-campaign DESTINATION share/warpsmith)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/warpsmith)
install(DIRECTORY docs examples DESTINATION share/doc/warpsmith)
# The manual links to these.
file(GLOB_RECURSE notes RELATIVE ${PROJECT_SOURCE_DIR} generator/README.md harness/README.md)
foreach(note IN LISTS notes)
  cmake_path(GET note PARENT_PATH folder)
  install(FILES ${note} DESTINATION share/doc/warpsmith/${folder})
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME warpsmith-${PROJECT_VERSION}-linux-x86_64)
include(CPack)
# CPack's own target, `package`, would build the tests first.
add_custom_target(archive COMMAND ${CMAKE_CPACK_COMMAND} WORKING_DIRECTORY ${PROJECT_BINARY_DIR} USES_TERMINAL)
add_dependencies(archive programs)
