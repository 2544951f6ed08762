# Exhaustive search against an independent interpreter. What a loop keeps in registers and on the
# stack depends on the optimiser, so the programs' C++ is compiled both ways.
if(NOT LINSIFT_SCHEDULER)
  return()
endif()

linsift_sources(sources tests oracle)
add_library(oracle OBJECT ${sources})
linsift_strict(oracle)
target_compile_options(oracle PRIVATE -O1 -g0)
target_include_directories(oracle PUBLIC tests)
target_link_libraries(oracle PUBLIC linsift_scheduling GTest::gmock GTest::gtest_main)

foreach(level O0 O2)
  add_library(oracle_subject_${level} OBJECT tests/oracle/instrumented/subject.cpp)
  linsift_strict(oracle_subject_${level})
  _linsift_add_hooks(oracle_subject_${level})
  target_compile_options(oracle_subject_${level} PRIVATE -${level})
  target_include_directories(oracle_subject_${level} PRIVATE tests)
  add_executable(oracle_${level} $<TARGET_OBJECTS:oracle_subject_${level}>)
  _linsift_link_scheduler(oracle_${level} explore oracle)
  add_test(NAME oracle.${level} COMMAND oracle_${level})
endforeach()
linsift_slow("oracle.*")
