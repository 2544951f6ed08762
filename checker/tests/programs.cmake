# What ordinary programs do, and the ways to run them unchanged.
if(NOT LINSIFT_SCHEDULER)
  return()
endif()
linsift_expect_folder(programs)

set(folder ${CMAKE_CURRENT_LIST_DIR}/unchanged)
_linsift_add_programs(existing builds SOURCES ${folder}/existing_test.cpp
  LIBRARIES linsift::gtest_main BUILDS explore races)
linsift_add_program(pool SOURCES ${folder}/pool.cpp ${folder}/pool_user.cpp FLAGS --executions 300)
foreach(check calls life libraries googletest)
  add_test(NAME unchanged.${check}
    COMMAND Python3::Interpreter ${folder}/check.py ${check} ${PROJECT_BINARY_DIR})
endforeach()
linsift_slow(unchanged.libraries)
