linsift_unit_test(mutants USES linsift_harness)

if(NOT LINSIFT_SCHEDULER)
  return()
endif()

# --memory weak and --mutate, as a user sees them.
linsift_add_test(weak_memory BUILDS explore
  SOURCES tests/weak/litmus_test.cpp tests/weak/library_test.cpp
  LIBRARIES linsift_litmus GTest::gtest_main)
linsift_add_test(mutate BUILDS explore races
  SOURCES tests/weak/mutate_test.cpp
  LIBRARIES GTest::gmock GTest::gtest_main)
linsift_slow(weak_memory.explore)
