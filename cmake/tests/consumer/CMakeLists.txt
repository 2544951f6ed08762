cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
enable_testing()

if(LINSIFT_URL)
  include(FetchContent)
  FetchContent_Declare(linsift GIT_REPOSITORY ${LINSIFT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(linsift)
elseif(LINSIFT_FOLDER)
  add_subdirectory(${LINSIFT_FOLDER} linsift)
else()
  find_package(linsift REQUIRED)
endif()

add_library(mailbox SHARED mailbox.cpp)
linsift_instrument(mailbox)
target_include_directories(mailbox PUBLIC .)

linsift_add_test(mailbox SOURCES mailbox_test.cpp LIBRARIES mailbox
  BUILDS explore races stress ARGS --executions 3000 REGRESSIONS regressions)
linsift_add_test(whole_api SOURCES whole_api.cpp BUILDS explore)
if(PLANTED)
  linsift_add_test(planted SOURCES ${PLANTED} BUILDS explore races ARGS --list)
endif()
# A fetched linsift is not optimised here, and a default search would take minutes.
if(LINSIFT_URL)
  set_tests_properties(whole_api.explore PROPERTIES DISABLED ON)
endif()
