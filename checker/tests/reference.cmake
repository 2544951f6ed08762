# Plain models, a brute-force checker and a history generator. Unlike the tests, it is optimised.
add_library(linsift_reference STATIC
  tests/support/reference.cpp tests/support/brute_force.cpp tests/support/generator.cpp
  tests/support/recording.cpp)
linsift_strict(linsift_reference)
target_compile_options(linsift_reference PRIVATE -O2 -g0)
target_include_directories(linsift_reference PUBLIC tests ${PROJECT_SOURCE_DIR}/scheduler/include)
target_link_libraries(linsift_reference PUBLIC linsift_verdict)
