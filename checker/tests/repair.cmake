linsift_unit_test(repair USES linsift_harness)
