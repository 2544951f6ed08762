cmake_minimum_required(VERSION 3.25)
project(linsift VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "A linearizability checker for concurrent C++ containers")

include(CheckCXXSourceCompiles)
check_cxx_source_compiles([[
#include <features.h>
#if !defined(__linux__) || !defined(__x86_64__) || !defined(__LP64__) || !defined(__GLIBC__)
#error
#endif
int main() {}]] LINSIFT_CAN_SCHEDULE)
option(LINSIFT_SCHEDULER "Build the fiber scheduler (needs Boost, libdw and Zydis)" ON)
if(LINSIFT_SCHEDULER AND NOT LINSIFT_CAN_SCHEDULE)
  message(NOTICE "linsift: the scheduler needs Linux on x86-64 with glibc, so it is turned off. "
    "`linsift check` and the stress build are still made.")
  set(LINSIFT_SCHEDULER OFF)
endif()
option(LINSIFT_WERROR "Treat warnings in linsift's own source as errors" OFF)
if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  option(LINSIFT_BENCH "Build the benchmarks" OFF)
  option(LINSIFT_DEMO "Build the demo's two examples even with BUILD_TESTING off" OFF)
endif()
set(LINSIFT_TESTING OFF)
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  set(LINSIFT_TESTING ON)
endif()
option(LINSIFT_CHECKS "Check the scheduler's own invariants as it runs" ${LINSIFT_TESTING})

include(cmake/Components.cmake)
set_property(GLOBAL PROPERTY LINSIFT_INSTRUMENT_HEADER
  ${PROJECT_SOURCE_DIR}/scheduler/include/linsift/detail/instrument.h)
set_property(GLOBAL PROPERTY LINSIFT_ASSEMBLER_FOLDER ${PROJECT_SOURCE_DIR}/cmake/assembler)
set(LINSIFT_BOOST_LOCKFREE_SUPPRESSIONS ${PROJECT_SOURCE_DIR}/cmake/boost_lockfree.supp
  CACHE INTERNAL "")
include(cmake/LinsiftTest.cmake)
if(LINSIFT_TESTING)
  include(cmake/Expectations.cmake)
endif()

add_subdirectory(histories)
add_subdirectory(scheduler)
add_subdirectory(checker)
if(LINSIFT_TESTING OR LINSIFT_DEMO)
  add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
if(LINSIFT_TESTING)
  add_subdirectory(cmake/tests)
endif()
if(LINSIFT_TESTING AND LINSIFT_BENCH)
  add_subdirectory(bench)
endif()
