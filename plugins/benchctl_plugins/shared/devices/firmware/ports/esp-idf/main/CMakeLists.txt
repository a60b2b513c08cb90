idf_component_register(SRC_DIRS "." INCLUDE_DIRS ".")

# `idf.py -D NAME=...` sets a CMake variable, which no C file sees unless it is passed on.
# This passes on one: idf.py -D "BENCH_FLAGS=-Os -DROUNDS=12" build
separate_arguments(bench_flags NATIVE_COMMAND "${BENCH_FLAGS}")
target_compile_options(${COMPONENT_LIB} PRIVATE ${bench_flags})
