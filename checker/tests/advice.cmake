# What reports advise, and how they word it.
if(NOT LINSIFT_SCHEDULER)
  return()
endif()

linsift_expect_folder(advice)
linsift_add_test(wording SOURCES tests/wording/wording.cpp BUILDS explore
  LIBRARIES GTest::gmock GTest::gtest_main)

linsift_unit_test(debugger USES linsift_histories)
target_compile_definitions(debugger_test PRIVATE FAULTS="$<TARGET_FILE:faults_explore>")
add_dependencies(debugger_test faults_explore)
