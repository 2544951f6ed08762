# Bugs that only weak memory shows. Every test here passes under --memory sc.
if(NOT LINSIFT_SCHEDULER)
  return()
endif()

set(budget --executions 5000)

# NAME.cpp has the tests NAME, which must fail as KIND under --memory weak, and NAME_fixed.
# Further arguments are further builds to make.
function(weak_example name build kind)
  set(target weak_${name}_${build})
  linsift_add_test(weak_${name} SOURCES weak/${name}.cpp BUILDS ${build} ${ARGN}
    ARGS --memory sc ${budget})
  example_fails(weak_${name}.caught ${target} ${kind} --memory weak --filter ${name})
  add_test(NAME weak_${name}.fixed COMMAND ${target} --memory weak --filter ${name}_fixed ${budget})
endfunction()

weak_example(dekker explore assertion)
weak_example(seqlock explore not-linearizable)
weak_example(work_stealing explore not-linearizable)
weak_example(ring explore not-linearizable races)
weak_example(stale_race races data-race)

linsift_add_test(weak_release_acquire SOURCES weak/release_acquire.cpp BUILDS explore races
  ARGS --memory weak ${budget})
