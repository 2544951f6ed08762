if(LINSIFT_SCHEDULER)
  linsift_add_test(adapters SOURCES tests/adapters/adapters.cpp BUILDS explore
    LIBRARIES GTest::gtest_main)
endif()
