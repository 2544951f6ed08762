# What ordinary programs do, and the ways to run them unchanged.
if(LINSIFT_SCHEDULER)
  linsift_expect_folder(programs)
endif()
