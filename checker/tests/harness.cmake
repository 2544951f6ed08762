linsift_unit_test(harness USES linsift_harness)
# Threads that wait at the latch spin, which is slow unless they have the cores.
set_tests_properties(harness PROPERTIES PROCESSORS 2)

set(folder ${CMAKE_CURRENT_LIST_DIR}/real_threads)

add_executable(moodycamel_order ${folder}/moodycamel.cpp)
target_link_libraries(moodycamel_order PRIVATE linsift::linsift)
add_test(NAME saved_history COMMAND ${CMAKE_COMMAND} -DTEST=$<TARGET_FILE:moodycamel_order>
  -DLINSIFT=$<TARGET_FILE:linsift_cli> -DOUT=${CMAKE_CURRENT_BINARY_DIR}/saved_history
  -P ${folder}/check_saved_history.cmake)

add_test(NAME misuse COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
  "-DINCLUDES=$<TARGET_PROPERTY:linsift,INTERFACE_INCLUDE_DIRECTORIES>"
  -DSOURCE=${folder}/misuse.cpp.txt -P ${folder}/check_misuse.cmake)

linsift_add_test(in_googletest SOURCES ${folder}/googletest.cpp LIBRARIES GTest::gtest_main)
linsift_sanitized(in_googletest.stress in_googletest_stress)

find_package(Catch2 REQUIRED)
linsift_add_test(in_catch2 SOURCES ${folder}/catch2.cpp LIBRARIES Catch2::Catch2WithMain)
