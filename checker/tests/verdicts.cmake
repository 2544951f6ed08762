# Small programs that state their own verdicts, each bug beside its fixed twin.
if(LINSIFT_SCHEDULER)
  linsift_expect_folder(verdicts)
endif()
