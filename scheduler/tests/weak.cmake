# The memory model is pure code, so it is tested even where the scheduler is not built.
if(NOT TARGET linsift_weak)
  linsift_component(linsift_weak ROOT src/simulator FOLDERS weak USES linsift_scheduling)
endif()

# The litmus programs. The tests of --memory weak read them too.
find_package(nlohmann_json REQUIRED)
add_library(linsift_litmus STATIC ${CMAKE_CURRENT_LIST_DIR}/litmus/litmus.cpp)
linsift_strict(linsift_litmus)
target_compile_options(linsift_litmus PRIVATE -O0 -g0)
target_compile_definitions(linsift_litmus PRIVATE
  LITMUS_FILE="${CMAKE_CURRENT_LIST_DIR}/litmus/litmus.jsonl")
target_include_directories(linsift_litmus PUBLIC tests src/scheduling)
target_link_libraries(linsift_litmus PRIVATE nlohmann_json::nlohmann_json)

linsift_unit_test(weak USES linsift_weak linsift_litmus)
set_source_files_properties(tests/weak/axioms.cpp tests/weak/graph.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
