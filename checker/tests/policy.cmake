linsift_unit_test(policy USES linsift_harness)
target_compile_definitions(policy_test PRIVATE
  MANUAL="${PROJECT_SOURCE_DIR}/docs/what-a-pass-means.md")
