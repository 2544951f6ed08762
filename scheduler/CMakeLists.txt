# What every build has: real threads, strategies and schedule files.
linsift_component(linsift_scheduling ROOT src/scheduling
  USES absl::flat_hash_map absl::statusor absl::strings absl::str_format Threads::Threads)

if(LINSIFT_SCHEDULER)
  include(src/machine/machine.cmake)
  include(src/simulator/simulator.cmake)
  target_compile_definitions(linsift_fibers PRIVATE $<$<BOOL:${LINSIFT_CHECKS}>:LINSIFT_CHECKS>)
endif()

if(LINSIFT_TESTING)
  linsift_include_all(tests)
endif()
