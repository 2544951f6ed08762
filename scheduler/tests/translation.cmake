if(NOT LINSIFT_SCHEDULER)
  return()
endif()
# The same code twice: one library is translated, and the other runs as it is.
foreach(copy translated original)
  add_library(translation_${copy} SHARED
    tests/translation/x86_64/instructions.cpp tests/translation/x86_64/programs.cpp)
  target_compile_features(translation_${copy} PRIVATE cxx_std_20)
  target_compile_definitions(translation_${copy} PRIVATE SPECIMENS=${copy})
  target_compile_options(translation_${copy} PRIVATE -O2 -g0)
  target_include_directories(translation_${copy} PRIVATE tests)
  set_target_properties(translation_${copy} PROPERTIES CXX_VISIBILITY_PRESET hidden)
endforeach()
linsift_unit_test(translation USES linsift_symbols translation_translated translation_original)
