// A test for each fault. cases.cmake says how each is run.
#include "faults.h"

#include <linsift/linsift.h>

#include <thread>

namespace {

std::atomic<int> payload{0};
std::atomic<bool> ready{false};

void send() {
  payload.store(7, std::memory_order_relaxed);
  ready.store(true, std::memory_order_relaxed);
}

void handoff() {
  std::thread sender(send);
  if (ready.load(std::memory_order_acquire)) {
    const int seen = payload.load(std::memory_order_relaxed);
    linsift::require(seen == 7, "the payload is there");
  }
  sender.join();
}

}  // namespace

int main(int argc, char** argv) {
  linsift::Test<Counter> counter("counter");
  counter.model(linsift::models::counter());
  counter.op("add", &Counter::add, linsift::gen::range(1, 9));

  linsift::Test<Stack> stack("stack");
  stack.op("push", &Stack::push, linsift::gen::unique());
  stack.op("pop", &Stack::pop);

  linsift::Test<Ring> ring("ring");
  ring.options().max_operations = 200;  // Its slots are never used again.
  ring.model(linsift::models::queue());
  ring.op("push", &Ring::push, linsift::gen::unique());
  ring.op("pop", &Ring::pop);

  linsift::Test<Accounts> accounts("accounts");
  accounts.op("pay", &Accounts::pay);
  accounts.op("save", &Accounts::save);

  linsift::Test<Mailbox> mailbox("mailbox");
  mailbox.model(linsift::models::queue());
  mailbox.op("push", &Mailbox::push, linsift::gen::unique());
  mailbox.op("pop", &Mailbox::pop).blocking();

  linsift::Test<Turnstile> turnstile("turnstile");
  turnstile.op("enter", &Turnstile::enter);
  turnstile.op("pass", &Turnstile::pass);

  linsift::Test<Cell> cell("cell");
  cell.op("clear", &Cell::clear);
  cell.op("follow", &Cell::follow);
  cell.op("visit", &Cell::visit);
  cell.op("scribble", &Cell::scribble);
  cell.op("drop", &Cell::drop);

  linsift::Test<Cell> intact("intact");
  intact.op("clear", &Cell::clear);
  intact.invariant(&Cell::is_intact);

  linsift::Program program("handoff", handoff);
  return linsift::run_main(argc, argv, counter, stack, ring, accounts, mailbox, turnstile, cell,
                           intact, program);
}
