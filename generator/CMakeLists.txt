add_folder(program)
add_folder(reference USES program)
add_folder(emit USES program)
add_folder(edit USES reference emit)
add_folder(grammar USES edit)
add_folder(mutate USES grammar)
add_folder(reduce USES edit)
add_folder(triggers USES edit)
add_folder(explain USES triggers)

# Rows are run-once initializers, and optimizing them takes minutes.
file(GLOB rows CONFIGURE_DEPENDS program/operations/*.cpp program/spellings/*.cpp)
set_source_files_properties(${rows} PROPERTIES COMPILE_OPTIONS "-O1;-frounding-math" SKIP_PRECOMPILE_HEADERS ON)
