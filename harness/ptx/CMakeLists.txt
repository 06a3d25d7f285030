# The emulator stands alone. It shares no code with the reference, or one mistake could hide in both.
file(GLOB ptx_sources CONFIGURE_DEPENDS *.cpp)
add_library(ptx STATIC ${ptx_sources})
target_link_libraries(ptx PUBLIC fmt::fmt)
target_compile_options(ptx PRIVATE -frounding-math)
