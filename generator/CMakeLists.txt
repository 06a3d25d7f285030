add_folder(core)

add_folder(cuda/program USES core)
add_folder(cuda/reference USES cuda_program)
add_folder(cuda/emit USES cuda_program)
add_folder(cuda/edit USES cuda_reference cuda_emit)
add_folder(cuda/grammar USES cuda_edit)
add_folder(cuda/mutate USES cuda_grammar)
add_folder(cuda/reduce USES cuda_edit)
add_folder(cuda/triggers USES cuda_edit)
add_folder(cuda/explain USES cuda_triggers)
add_folder(cuda/language USES cuda_mutate cuda_reduce cuda_explain)

# The emulator shares no meanings with CUDA's reference, or one mistake could hide in both.
add_folder(ptx/form USES core)
add_folder(ptx/machine ROUNDS USES ptx_form)
add_folder(ptx/launches USES ptx_machine)
add_folder(ptx/program USES ptx_machine)
add_folder(ptx/grammar USES ptx_program)
add_folder(ptx/reduce USES ptx_program)
add_folder(ptx/triggers USES ptx_program)
add_folder(ptx/language USES ptx_grammar ptx_reduce ptx_triggers ptx_launches)

# Rows are run-once initializers, and optimizing them takes minutes.
file(GLOB rows CONFIGURE_DEPENDS cuda/program/operations/*.cpp cuda/program/spellings/*.cpp)
set_source_files_properties(${rows} PROPERTIES COMPILE_OPTIONS "-O1;-frounding-math" SKIP_PRECOMPILE_HEADERS ON)

# The emulator is the slowest folder to build, so it has three units.
set_target_properties(ptx_machine PROPERTIES UNITY_BUILD_MODE GROUP)
file(GLOB machine CONFIGURE_DEPENDS ptx/machine/*.cpp)
set_source_files_properties(${machine} PROPERTIES UNITY_GROUP machine)
list(FILTER machine INCLUDE REGEX "/rows_[^/]*$")
set_source_files_properties(${machine} PROPERTIES UNITY_GROUP rows)
list(FILTER machine INCLUDE REGEX "/rows_(integer|float|small_float|conversion|video).cpp$")
set_source_files_properties(${machine} PROPERTIES UNITY_GROUP arithmetic)
