# Names, lines and machine code of the program under test.
find_path(LINSIFT_DW_INCLUDE elfutils/libdw.h REQUIRED)
find_path(LINSIFT_ZYDIS_INCLUDE Zydis/Zydis.h REQUIRED)
find_library(LINSIFT_DW dw REQUIRED)
find_library(LINSIFT_ELF elf REQUIRED)
find_library(LINSIFT_ZYDIS Zydis REQUIRED)

linsift_component(linsift_symbols ROOT src/machine FOLDERS platform symbols code x86_64
  USES linsift_scheduling absl::flat_hash_set ${LINSIFT_DW} ${LINSIFT_ELF} ${LINSIFT_ZYDIS})
target_include_directories(linsift_symbols SYSTEM PRIVATE
  ${LINSIFT_DW_INCLUDE} ${LINSIFT_ZYDIS_INCLUDE})
target_include_directories(linsift_symbols PUBLIC src/machine/x86_64)
