# The search that steers by coverage: its parts, the bugs that need it, and what it reports.
linsift_unit_test(feedback USES linsift_harness)

if(LINSIFT_SCHEDULER)
  linsift_expect_folder(steering)

  set(subject ${CMAKE_CURRENT_LIST_DIR}/coverage/subject.cpp)
  _linsift_add_programs(covered builds SOURCES ${subject} BUILDS explore)
  target_compile_options(covered_instrumented PRIVATE -O0)
  add_test(NAME coverage COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/coverage/check.py
    $<TARGET_FILE:covered_explore> ${CMAKE_CXX_COMPILER})
endif()
