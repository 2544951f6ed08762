# How linsift's own libraries and unit tests are declared. Nothing here is installed.

set(LINSIFT_UNOPTIMISED "" CACHE STRING "Targets that take longer to optimise than to test")
mark_as_advanced(LINSIFT_UNOPTIMISED)

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
if(LINSIFT_TESTING)
  find_package(GTest REQUIRED)
  add_custom_target(sanitized)
endif()

function(linsift_strict target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
    $<$<BOOL:${LINSIFT_WERROR}>:-Werror>)
  if(target IN_LIST LINSIFT_UNOPTIMISED)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

# The .cpp files of the given folders, each relative to `base`.
function(linsift_sources out base)
  list(TRANSFORM ARGN REPLACE "(.+)" "${base}/\\1/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Compiles the files of each folder as one, since most of the time goes on the headers that they
# share. So local names must differ within a folder. -DCMAKE_UNITY_BUILD=OFF compiles them apart.
function(linsift_unite_folders target)
  if(DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # g++ takes each included file for a header, which should have no local types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# A static library made of the folders under ROOT, or of the given FOLDERS there. Headers are
# included from ROOT, and it sees those of what it USES and no others, which is what keeps the
# dependencies pointing one way.
function(linsift_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ROOT" "FOLDERS;USES")
  if(NOT arg_FOLDERS)
    set(arg_FOLDERS *)
  endif()
  linsift_sources(sources ${arg_ROOT} ${arg_FOLDERS})
  add_library(${name} STATIC ${sources})
  linsift_strict(${name})
  linsift_unite_folders(${name})
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_compile_definitions(${name} PRIVATE LINSIFT_VERSION="${PROJECT_VERSION}")
  target_include_directories(${name} PUBLIC include ${arg_ROOT})
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# A GoogleTest program made of the .cpp files of one folder under tests/. It is not optimised: the
# work is done in the libraries, and tests compile several times faster so.
function(linsift_unit_test folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  linsift_sources(sources tests ${folder})
  if(NOT LINSIFT_TESTING OR NOT sources)
    return()
  endif()
  add_executable(${folder}_test ${sources})
  linsift_strict(${folder}_test)
  target_compile_options(${folder}_test PRIVATE -O0 -g0)
  target_include_directories(${folder}_test PRIVATE tests)
  target_link_libraries(${folder}_test PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  add_test(NAME ${folder} COMMAND ${folder}_test)
  linsift_sanitized(${folder} ${folder}_test)
endfunction()

# CI runs `test` again under AddressSanitizer and UBSan, if it exists without the scheduler, whose
# allocator would be in their way. The further arguments are the targets that it needs.
function(linsift_sanitized test)
  set_property(TEST ${test} APPEND PROPERTY LABELS sanitized)
  add_dependencies(sanitized ${ARGN})
endfunction()

# Takes the tests so far whose whole names match one of the patterns out of the quick tier.
function(linsift_slow)
  get_directory_property(tests TESTS)
  list(JOIN ARGN "|" pattern)
  list(FILTER tests INCLUDE REGEX "^(${pattern})$")
  set_property(TEST ${tests} APPEND PROPERTY LABELS slow)
endfunction()

# Includes every .cmake file of a folder: each declares the tests or benchmarks of one job.
macro(linsift_include_all folder)
  file(GLOB linsift_parts CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cmake)
  foreach(linsift_part IN LISTS linsift_parts)
    include(${linsift_part})
  endforeach()
endmacro()
