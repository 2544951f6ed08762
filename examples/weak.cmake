# Bugs that only weak memory shows. Every test here passes under --memory sc.
if(NOT LINSIFT_SCHEDULER)
  return()
endif()

set(budget --executions 5000)

# NAME.cpp has the tests NAME, which must fail as KIND under --memory weak, and NAME_fixed, which
# must pass that and the default search.
# Further arguments are further builds to make.
function(weak_example name build kind)
  set(target weak_${name}_${build})
  linsift_add_test(weak_${name} SOURCES weak/${name}.cpp BUILDS ${build} ${ARGN}
    ARGS --memory sc ${budget})
  example_fails(weak_${name}.caught ${target} ${kind} --memory weak --filter ${name})
  add_test(NAME weak_${name}.fixed COMMAND ${target} --memory weak --filter ${name}_fixed ${budget})
  add_test(NAME weak_${name}.fixed_by_default COMMAND ${target} --filter ${name}_fixed ${budget})
endfunction()

weak_example(dekker explore assertion)
weak_example(seqlock explore not-linearizable)
weak_example(work_stealing explore not-linearizable)
weak_example(ring explore not-linearizable races)
weak_example(stale_race races data-race)

# The default search finds all but the ring's stale "full" and "empty".
example_fails(weak_dekker.caught_by_default weak_dekker_explore assertion --filter dekker)
foreach(name seqlock work_stealing)
  example_fails(weak_${name}.caught_by_default weak_${name}_explore not-linearizable --filter ${name})
endforeach()
example_fails(weak_stale_race.caught_by_default weak_stale_race_races data-race --filter stale_race)

linsift_add_test(weak_release_acquire SOURCES weak/release_acquire.cpp BUILDS explore races
  ARGS --memory weak ${budget})
