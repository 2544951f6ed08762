find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

linsift_component(linsift_histories ROOT src
  USES absl::flat_hash_map absl::statusor absl::time absl::strings absl::str_format
       simdjson::simdjson ZLIB::ZLIB Threads::Threads)

if(LINSIFT_TESTING)
  linsift_include_all(tests)
endif()
