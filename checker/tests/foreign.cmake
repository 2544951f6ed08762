# Code that has no hooks: inline assembly, prebuilt libraries and the C++ runtime.
if(LINSIFT_SCHEDULER)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  linsift_expect_folder(foreign)
  # Instrumented, but built without linsift's assembler.
  add_library(x86_64_unmarked SHARED tests/x86_64/unmarked/count.cpp)
  target_compile_options(x86_64_unmarked PRIVATE -fsanitize=thread -g)
  linsift_expect_folder(x86_64)
endif()
