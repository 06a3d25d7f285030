# The operation table stands alone, since the host target's runtime links it too.
file(GLOB operation_sources CONFIGURE_DEPENDS program/operation.cpp program/operations/*.cpp)
add_library(operations STATIC ${operation_sources})
# Rows are run-once initializers, and optimizing them takes minutes.
target_compile_options(operations PRIVATE -O1 -frounding-math)

file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM generator_sources ${operation_sources})
add_library(generator STATIC ${generator_sources})
target_link_libraries(generator PUBLIC operations fmt::fmt)
target_precompile_headers(generator PRIVATE ${WARPSMITH_COMMON_HEADERS})
