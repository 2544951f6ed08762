# What runs unchanged programs: the library that `linsift run` preloads, and the compiler wrappers.
# The build tree has the library where an install does, as seen from the command.
include(GNUInstallDirs)
set_property(GLOBAL PROPERTY LINSIFT_GTEST_MAIN ${CMAKE_CURRENT_LIST_DIR}/gtest_main.cpp)

block()
  foreach(folder LIB INCLUDE DATA)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder}DIR
      BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE to_${folder})
  endforeach()
  _linsift_find_sanitizer(runtime)
  if(runtime)
    file(REAL_PATH ${runtime} runtime)
    string(REGEX REPLACE "(\\.so\\.[0-9]+)\\.[0-9.]+$" "\\1" runtime ${runtime})
  endif()
  target_compile_definitions(linsift_cli PRIVATE
    LINSIFT_PRELOAD="${to_LIB}/liblinsift_run.so" LINSIFT_SANITIZER_RUNTIME="${runtime}")

  if(LINSIFT_SCHEDULER)
    add_library(linsift_run MODULE ${CMAKE_CURRENT_LIST_DIR}/preload.cpp)
    linsift_strict(linsift_run)
    target_link_libraries(linsift_run PRIVATE linsift ${CMAKE_DL_LIBS})
    target_link_options(linsift_run PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
    set_target_properties(linsift_run PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${to_LIB} INSTALL_RPATH $ORIGIN)

    # One pair of wrappers is for the build tree, and one is to be installed.
    foreach(language cc c++)
      string(TOUPPER LINSIFT_${language} variable)
      string(REPLACE + X variable ${variable})
      set(libraries ${PROJECT_BINARY_DIR}/scheduler)
      set(headers ${PROJECT_SOURCE_DIR}/scheduler/include)
      set(data ${PROJECT_SOURCE_DIR}/cmake)
      configure_file(${CMAKE_CURRENT_LIST_DIR}/compiler.in
        ${PROJECT_BINARY_DIR}/bin/linsift-${language} @ONLY)
      set(libraries $here/${to_LIB})
      set(headers $here/${to_INCLUDE})
      set(data $here/${to_DATA}/linsift)
      configure_file(${CMAKE_CURRENT_LIST_DIR}/compiler.in
        ${PROJECT_BINARY_DIR}/installed/linsift-${language} @ONLY)
    endforeach()
  endif()
endblock()
