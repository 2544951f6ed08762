#include "mailbox.h"

#include <linsift/linsift.h>

int main(int argc, char** argv) {
  linsift::Test<Mailbox> test("mail<&>box");
  test.options().max_operations = 200;  // Its letters are indexed by value.
  test.model(linsift::models::reg(0));
  test.op("write", &Mailbox::write, linsift::gen::unique()).role("writer");
  test.op("read", &Mailbox::read);
  return linsift::run_main(argc, argv, test);
}
