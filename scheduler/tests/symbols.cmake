if(NOT LINSIFT_SCHEDULER)
  return()
endif()
linsift_unit_test(symbols USES linsift_symbols)

target_compile_definitions(symbols_test PRIVATE
  SYMBOLS_TESTS="${CMAKE_CURRENT_LIST_DIR}/symbols")

# One source, instrumented three ways. The test itself supplies the hooks, and a module counts as
# instrumented if its dynamic symbols name them.
set_target_properties(symbols_test PROPERTIES ENABLE_EXPORTS ON)
foreach(build "optimized;-O2;-g" "unoptimized;-O0;-g" "bare;-O2;-g0")
  list(POP_FRONT build name)
  add_library(symbols_${name} OBJECT tests/symbols/specimens/specimens.cpp)
  target_compile_features(symbols_${name} PRIVATE cxx_std_20)
  target_compile_definitions(symbols_${name} PRIVATE SPECIMENS=${name})
  target_compile_options(symbols_${name} PRIVATE
    ${build} -fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  target_link_libraries(symbols_test PRIVATE symbols_${name})
endforeach()
