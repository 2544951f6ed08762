# The histories that checker/compare.py times.
find_package(CLI11 REQUIRED)
add_executable(make_history checker/make_history.cpp)
linsift_strict(make_history)
target_include_directories(make_history PRIVATE ${PROJECT_SOURCE_DIR}/scheduler/include)
target_link_libraries(make_history PRIVATE absl::strings CLI11::CLI11)

add_executable(shapes_bench checker/shapes.cpp)
linsift_strict(shapes_bench)
target_link_libraries(shapes_bench PRIVATE linsift_reference CLI11::CLI11)
