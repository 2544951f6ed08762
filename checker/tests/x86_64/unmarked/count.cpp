// Compiled with the sanitizer's flag alone, so nothing marks its assembly.
void count_unmarked(int& counter) {
  counter = 1;
  asm volatile("lock incl %0" : "+m"(counter));
}
