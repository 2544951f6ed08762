#include <linsift/linsift.h>

#include "stack.h"

int main(int argc, char** argv) {
  linsift::Test<Stack> test("stack");  // set-up
  test.options().max_operations = 64;
  test.op("push", &Stack::push, linsift::gen::unique());
  test.op("pop", [](Stack& stack) { return stack.pop(); });
  test.op("peek", &Stack::peek).weight(0);
  return linsift::run_main(argc, argv, test);
}
