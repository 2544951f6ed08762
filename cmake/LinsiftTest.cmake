# linsift_add_test and linsift_instrument: see docs/building.md.

# The functions keep these policies, whatever the project that calls them has set.
cmake_policy(VERSION 3.25)

# Where the compiler keeps its shared ThreadSanitizer runtime; empty if it has none.
function(_linsift_find_sanitizer out)
  if(NOT DEFINED CACHE{LINSIFT_SANITIZER_RUNTIME})
    set(names libtsan.so)
    if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
      set(names libclang_rt.tsan.so libclang_rt.tsan-x86_64.so)
    endif()
    foreach(name IN LISTS names)
      execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
        OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
      if(IS_ABSOLUTE "${path}" AND EXISTS "${path}")
        set(LINSIFT_SANITIZER_RUNTIME ${path} CACHE FILEPATH "The shared ThreadSanitizer runtime")
      endif()
    endforeach()
  endif()
  set(${out} "${LINSIFT_SANITIZER_RUNTIME}" PARENT_SCOPE)
endfunction()

function(_linsift_refuse_other_sanitizers target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  get_target_property(options ${target} COMPILE_OPTIONS)
  get_directory_property(link_options LINK_OPTIONS)
  set(link "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${CMAKE_EXE_LINKER_FLAGS} ${link_options}")
  # ThreadSanitizer is in the way only on the link line.
  string(REPLACE "thread" "none" options "${options}")
  if("${link} ${options}" MATCHES "-fsanitize=([a-z-]+,)*(address|memory|leak|hwaddress|thread)")
    message(FATAL_ERROR
      "linsift: ${target} cannot be built with -fsanitize=${CMAKE_MATCH_2}: the explore and races "
      "builds bring their own allocator and hooks. Drop the flag, or give linsift_add_test "
      "BUILDS stress.")
  endif()
endfunction()

function(_linsift_add_hooks target)
  if(NOT TARGET linsift::fibers)
    message(FATAL_ERROR
      "linsift: it was built with LINSIFT_SCHEDULER=OFF, so it has only the stress build.")
  endif()
  _linsift_refuse_other_sanitizers(${target})
  get_property(header GLOBAL PROPERTY LINSIFT_INSTRUMENT_HEADER)
  # g++'s built-in memcpy would bypass the hooks. Calls that are merged or turned into jumps would
  # be cited by the wrong line.
  set(gnu -Wno-tsan -fno-ipa-icf -fno-crossjumping -fno-tree-tail-merge
    -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset)
  # Volatile accesses get hooks of their own, and our `as` marks each asm statement.
  list(APPEND gnu --param=tsan-distinguish-volatile=1)
  set(clang "SHELL:-mllvm -tsan-distinguish-volatile" -fno-integrated-as -fsanitize-coverage=no-prune)
  get_property(assembler GLOBAL PROPERTY LINSIFT_ASSEMBLER_FOLDER)
  set(both "SHELL:-include \"${header}\"" "-B${assembler}/")
  target_compile_options(${target} PRIVATE
    -fsanitize=thread -fsanitize-coverage=trace-pc
    -mcx16 -g -fno-lto -fno-plt -fno-optimize-sibling-calls -U_FORTIFY_SOURCE
    "$<$<COMPILE_LANGUAGE:C,CXX>:${both}>" "$<$<CXX_COMPILER_ID:GNU>:${gnu}>"
    "$<$<CXX_COMPILER_ID:Clang>:${clang}>")
endfunction()

function(_linsift_twin_name out target)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  string(REPLACE "::" "_" target ${target})
  set(${out} ${target}_linsift PARENT_SCOPE)
endfunction()

# The libraries, with the instrumented twin in place of each that has one by the end.
function(_linsift_instrumented_twins out)
  set(libraries)
  foreach(library IN LISTS ARGN)
    if(TARGET ${library})
      _linsift_twin_name(twin ${library})
      set(library "$<IF:$<TARGET_EXISTS:${twin}>,${twin},${library}>")
    endif()
    list(APPEND libraries ${library})
  endforeach()
  set(${out} ${libraries} PARENT_SCOPE)
endfunction()

# The library itself stays as it is shipped, for the stress build and for its other users. A twin is
# compiled from the same sources with the same settings, and the other two builds link that.
function(linsift_instrument target)
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  # Headers are instrumented with the code that includes them.
  if(type STREQUAL INTERFACE_LIBRARY OR NOT TARGET linsift::fibers)
    return()
  elseif(imported OR NOT type MATCHES "^(STATIC|SHARED|OBJECT)_LIBRARY$")
    message(FATAL_ERROR "linsift: linsift_instrument needs a library that this project compiles, "
      "and ${target} is none. A test's own sources go to linsift_add_test.")
  endif()
  # Later, so that it has the sources and links that are still to be given.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _linsift_add_twin ${target})")
endfunction()

function(_linsift_add_twin target)
  _linsift_twin_name(twin ${target})
  if(TARGET ${twin})
    return()
  endif()
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(listed ${target} SOURCES)
  set(sources)
  foreach(source IN LISTS listed)
    if(NOT source MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    endif()
    list(APPEND sources ${source})
  endforeach()
  add_library(${twin} STATIC EXCLUDE_FROM_ALL ${sources})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES)
    set_target_properties(${twin} PROPERTIES
      ${property} "$<TARGET_PROPERTY:${target},${property}>"
      INTERFACE_${property} "$<TARGET_PROPERTY:${target},INTERFACE_${property}>")
  endforeach()
  foreach(property CXX_STANDARD C_STANDARD CXX_EXTENSIONS)
    get_property(value TARGET ${target} PROPERTY ${property})
    if(NOT "${value}" STREQUAL "")
      set_target_properties(${twin} PROPERTIES ${property} ${value})
    endif()
  endforeach()
  get_property(links TARGET ${target} PROPERTY LINK_LIBRARIES)
  list(FILTER links EXCLUDE REGEX "^::@")
  _linsift_instrumented_twins(links ${links})
  target_link_libraries(${twin} PUBLIC ${links})
  _linsift_add_hooks(${twin})
endfunction()

# Builds `file` into the program, so that it applies however the program is run.
function(_linsift_embed_suppressions target file)
  cmake_path(ABSOLUTE_PATH file)
  if(NOT EXISTS "${file}")
    message(FATAL_ERROR "linsift: the suppression file ${file} does not exist.")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "^efbbbf" "" bytes "${bytes}")
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}_suppressions.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
extern "C" __attribute__((visibility("default"))) const char* __tsan_default_suppressions() {
  return "@bytes@\n";
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()

# The order is what makes it work: our hooks, then ThreadSanitizer, then everything else.
function(_linsift_link_scheduler target build)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed LINKER:-z,now)
  target_link_libraries(${target} PRIVATE linsift::fibers)
  if(build STREQUAL races)
    _linsift_find_sanitizer(runtime)
    if(NOT runtime)
      message(FATAL_ERROR
        "linsift: the races build needs the compiler's shared ThreadSanitizer runtime (on Debian, "
        "libtsan2 or libclang-rt-dev). Install it, or give linsift_add_test BUILDS explore stress.")
    endif()
    target_link_libraries(${target} PRIVATE ${runtime})
  endif()
  target_link_libraries(${target} PRIVATE ${ARGN} atomic)
endfunction()

# Makes NAME_explore, NAME_races and NAME_stress, and lists in `out` the builds that it made.
function(_linsift_add_programs name out)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "SUPPRESSIONS" "SOURCES;LIBRARIES;BUILDS")
  if(NOT arg_BUILDS AND TARGET linsift::fibers)
    set(arg_BUILDS explore races stress)
  elseif(NOT arg_BUILDS)
    set(arg_BUILDS stress)
  endif()
  set(${out} ${arg_BUILDS} PARENT_SCOPE)

  foreach(build IN LISTS arg_BUILDS)
    set(target ${name}_${build})
    if(build STREQUAL stress)
      add_executable(${target} ${arg_SOURCES})
      target_link_libraries(${target} PRIVATE linsift::linsift ${arg_LIBRARIES})
    elseif(build MATCHES "^(explore|races)$")
      _linsift_instrumented_twins(libraries ${arg_LIBRARIES})
      # Both link the same objects, so a schedule saved by one replays in the other.
      if(NOT TARGET ${name}_instrumented)
        add_library(${name}_instrumented OBJECT ${arg_SOURCES})
        target_link_libraries(${name}_instrumented PRIVATE linsift::linsift ${libraries})
        _linsift_add_hooks(${name}_instrumented)
      endif()
      add_executable(${target} $<TARGET_OBJECTS:${name}_instrumented>)
      set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
      _linsift_link_scheduler(${target} ${build} linsift::linsift ${libraries})
      if(build STREQUAL races AND arg_SUPPRESSIONS)
        _linsift_embed_suppressions(${target} "${arg_SUPPRESSIONS}")
      endif()
    else()
      message(FATAL_ERROR "linsift: no build is named ${build}; choose explore, races or stress.")
    endif()
  endforeach()
endfunction()

function(linsift_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "REGRESSIONS;SUPPRESSIONS"
    "SOURCES;LIBRARIES;BUILDS;ARGS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: linsift_add_test(NAME SOURCES ... [LIBRARIES ...] "
      "[BUILDS explore races stress] [ARGS ...] [REGRESSIONS dir] [SUPPRESSIONS file])")
  endif()
  _linsift_add_programs(${name} builds SOURCES ${arg_SOURCES} LIBRARIES ${arg_LIBRARIES}
    BUILDS ${arg_BUILDS} SUPPRESSIONS ${arg_SUPPRESSIONS})
  if(arg_REGRESSIONS)
    cmake_path(ABSOLUTE_PATH arg_REGRESSIONS)
    list(APPEND arg_ARGS --regressions ${arg_REGRESSIONS})
  endif()
  foreach(build IN LISTS builds)
    add_test(NAME ${name}.${build} COMMAND ${name}_${build} ${arg_ARGS})
    set_tests_properties(${name}.${build} PROPERTIES LABELS "linsift;${build}")
    if(build STREQUAL stress)
      set_tests_properties(${name}.${build} PROPERTIES PROCESSORS 2)
    endif()
  endforeach()
endfunction()
