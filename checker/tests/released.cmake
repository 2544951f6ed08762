# The files that releases saved keep their meaning.
if(LINSIFT_SCHEDULER)
  _linsift_add_programs(released builds SOURCES tests/released/subject.cpp BUILDS explore races)
  # As it was compiled for them: plain accesses can be switch points.
  target_compile_options(released_instrumented PRIVATE -O1)
  add_test(NAME released COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/released/check.py
    $<TARGET_FILE:released_explore> $<TARGET_FILE:released_races> $<TARGET_FILE:linsift_cli>)
  set_tests_properties(released PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/cmake/tests)
endif()
