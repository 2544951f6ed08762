flags="-std=c++20 -O2 -g -I$prefix/include"
link="-L$prefix/lib -Wl,-rpath,$prefix/lib"
g++ $flags test.cpp $link -llinsift -o test_stress

g++ $flags -fsanitize=thread -mcx16 -fno-optimize-sibling-calls -U_FORTIFY_SOURCE \
  -Wno-tsan -U__SANITIZE_THREAD__ -D_GLIBCXX_TSAN=1 \
  -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset -c test.cpp
link="$link -Wl,--no-as-needed,-z,now"
g++ test.o $link -llinsift_fibers -llinsift -latomic -o test_explore
g++ test.o $link -llinsift_fibers -ltsan -llinsift -latomic -o test_races
