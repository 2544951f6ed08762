linsift_unit_test(report USES linsift_harness)

if(LINSIFT_SCHEDULER)
  _linsift_add_programs(faults builds SOURCES tests/report/golden/faults.cpp BUILDS explore races)

  set(compare -DEXPLORE=$<TARGET_FILE:faults_explore> -DRACES=$<TARGET_FILE:faults_races>
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/golden -P ${CMAKE_CURRENT_LIST_DIR}/report/golden/compare.cmake)
  add_test(NAME golden_reports COMMAND ${CMAKE_COMMAND} ${compare})
  add_custom_target(update_goldens COMMAND ${CMAKE_COMMAND} -DUPDATE=ON ${compare} VERBATIM)
  add_dependencies(update_goldens faults_explore faults_races)
endif()
