linsift_unit_test(shrink USES linsift_harness)

if(LINSIFT_SCHEDULER)
  # Programs as a user would write them. Run by CTest, they show that correct code passes; the
  # explore test runs them with other flags and with their bugs.
  linsift_add_test(explored_bugs SOURCES tests/explore/subjects/bugs.cpp
    BUILDS explore races ARGS --executions 2000)
  set_tests_properties(explored_bugs.explore explored_bugs.races PROPERTIES ENVIRONMENT FIXED=1)
  linsift_add_test(explored_troubles SOURCES tests/explore/subjects/troubles.cpp
    BUILDS explore ARGS --filter strings --executions 2000)

  add_library(prebuilt SHARED tests/explore/subjects/prebuilt.cpp)
  linsift_strict(prebuilt)
  _linsift_add_programs(explored_libraries builds SOURCES tests/explore/subjects/libraries.cpp
    LIBRARIES prebuilt BUILDS explore races)

  linsift_unit_test(explore USES linsift_harness)
  add_dependencies(explore_test explored_bugs_explore explored_bugs_races
    verdicts_weak_by_default_explore explored_troubles_explore explored_libraries_explore explored_libraries_races linsift_cli)
  target_compile_definitions(explore_test PRIVATE
    BUGS="$<TARGET_FILE:explored_bugs_explore>" RACES="$<TARGET_FILE:explored_bugs_races>"
    LIBRARIES="$<TARGET_FILE_DIR:explored_libraries_races>/explored_libraries"
    WEAK="$<TARGET_FILE:verdicts_weak_by_default_explore>"
    TROUBLES="$<TARGET_FILE:explored_troubles_explore>" CLI="$<TARGET_FILE:linsift_cli>")
  linsift_slow(explore)
endif()
