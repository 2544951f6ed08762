# The `linsift` command. It links no scheduler and no harness.
linsift_sources(cli_sources src/command_line cli)
add_executable(linsift_cli ${cli_sources})
add_executable(linsift::cli ALIAS linsift_cli)
linsift_strict(linsift_cli)
linsift_unite_folders(linsift_cli)
set_target_properties(linsift_cli PROPERTIES
  OUTPUT_NAME linsift RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(linsift_cli PRIVATE LINSIFT_VERSION="${PROJECT_VERSION}")
target_include_directories(linsift_cli PRIVATE src/command_line)
target_link_libraries(linsift_cli PRIVATE linsift_page CLI11::CLI11)
target_link_options(linsift_cli PRIVATE LINKER:--as-needed)
