find_package(CLI11 REQUIRED)
find_package(cereal REQUIRED)

# Whether a history was right. It never sees a thread or a fiber.
linsift_component(linsift_verdict ROOT src/verdict
  USES linsift_histories absl::flat_hash_set absl::inlined_vector)

linsift_component(linsift_page ROOT src/reports FOLDERS page USES linsift_verdict)

# The results of a test as plain data, and all that is printed or saved of them.
linsift_component(linsift_reports ROOT src/reports FOLDERS results terminal output
  USES linsift_page linsift_scheduling)

# Generate, run, check, shrink.
linsift_component(linsift_harness ROOT src/harness
  USES linsift_reports CLI11::CLI11 cereal::cereal)

block()
  set(path src/harness/explore/threads.gdb)
  file(READ ${path} script)
  file(CONFIGURE OUTPUT generated/explore/threads.gdb.inc CONTENT "R\"asset(@script@)asset\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  target_include_directories(linsift_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endblock()

# What users link. It is shared so that its templates stay apart from theirs: see exports.map.
set(parts linsift_histories linsift_scheduling linsift_verdict linsift_page linsift_reports
  linsift_harness)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
add_library(linsift SHARED ${objects})
add_library(linsift::linsift ALIAS linsift)
target_compile_features(linsift PUBLIC cxx_std_20)
foreach(folder histories scheduler checker)
  target_include_directories(linsift PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}/include>)
endforeach()
target_link_libraries(linsift PRIVATE $<BUILD_INTERFACE:linsift_harness> PUBLIC Threads::Threads)
target_link_options(linsift PRIVATE LINKER:-Bsymbolic LINKER:--as-needed
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
  $<$<CXX_COMPILER_ID:GNU>:LINKER:--no-undefined>)  # clang leaves sanitizers to the executable.

include(src/command_line/command_line.cmake)
include(src/ways_in/ways_in.cmake)
include(src/reports/page/page.cmake)

if(LINSIFT_TESTING)
  linsift_include_all(tests)
endif()
