add_test(NAME expectations COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/expect_test.py)

# linsift as others build it, and as the manual shows it.
if(NOT LINSIFT_SCHEDULER)
  return()
endif()

foreach(check installed fetched subdirectory plain_commands debian_package)
  add_test(NAME consumer.${check} COMMAND Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/consume.py ${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(consumer.${check} PROPERTIES TIMEOUT 1800 COST 100)
endforeach()
# These build on two cores, or run real threads.
set_tests_properties(consumer.installed consumer.fetched consumer.plain_commands
  PROPERTIES PROCESSORS 2)

add_test(NAME manual COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/run_manual.py ${PROJECT_BINARY_DIR})
set_tests_properties(manual PROPERTIES TIMEOUT 1800 COST 100)
linsift_slow("consumer.*" manual)
