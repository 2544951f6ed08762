linsift_unit_test(page USES linsift_page)
target_compile_definitions(page_test PRIVATE FIXTURES="${CMAKE_CURRENT_LIST_DIR}/page/")
linsift_slow(page)
