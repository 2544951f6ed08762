# The simulated threads by themselves, with no harness: once with our hooks, once under
# ThreadSanitizer.
if(LINSIFT_SCHEDULER)
  linsift_sources(sources tests engine)
  add_library(engine_instrumented OBJECT ${sources})
  linsift_strict(engine_instrumented)
  _linsift_add_hooks(engine_instrumented)
  target_compile_options(engine_instrumented PRIVATE -O1 -UNDEBUG)
  target_include_directories(engine_instrumented PRIVATE include src/scheduling tests)
  foreach(build explore races)
    add_executable(engine_${build} $<TARGET_OBJECTS:engine_instrumented>)
    _linsift_link_scheduler(engine_${build} ${build}
      linsift_scheduling absl::synchronization GTest::gtest_main)
    add_test(NAME engine.${build} COMMAND engine_${build})
  endforeach()
endif()
