#include "stress/faults.h"

#include <dlfcn.h>
#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <exception>

#include "scenario/context.h"

namespace linsift::checker {
namespace {

// What glibc leaves for debuggers before it aborts: a size, then the text. Null in other libraries.
const char* const* abort_note = nullptr;

WorkerFault* the_fault = nullptr;
[[gnu::tls_model("initial-exec")]] thread_local int this_thread = -1;

void record_or_wait(FailureKind kind, std::string_view message) {
  if (the_fault->record(kind, this_thread, message)) return;
  for (;;) pause();  // The thread that was first is ending the process.
}

void on_fatal_signal(int number) {
  FailureKind kind = FailureKind::kCrash;
  std::string_view note;
  if (number == SIGABRT && abort_note != nullptr && *abort_note != nullptr) {
    note = *abort_note + sizeof(unsigned);
    if (note.ends_with('\n')) note.remove_suffix(1);
    if (note.find("Assertion") != std::string_view::npos) {
      kind = FailureKind::kAssertion;
      note.remove_prefix(note.find(": ") + 2);  // The program's name.
    } else if (note.find("double free") != std::string_view::npos) {
      kind = FailureKind::kDoubleFree;
    }
  }
  record_or_wait(kind, note);
  signal(number, SIG_DFL);
  raise(number);
}

}  // namespace

void catch_faults(WorkerFault& fault) {
  the_fault = &fault;
  abort_note = static_cast<const char* const*>(dlsym(RTLD_DEFAULT, "__abort_msg"));
  set_failure_handler(fail_worker);
  std::set_terminate([] {
    if (std::current_exception()) fail_worker(FailureKind::kException, current_exception_text());
    fail_worker(FailureKind::kCrash, "std::terminate was called");
  });
  // With no room on the stack for the handler, the kernel ends the process by SIGSEGV all the same.
  for (const int fatal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) signal(fatal, on_fatal_signal);
}

void become_thread(int index) {
  this_thread = index;
  set_thread_index(index);
}

void fail_worker(FailureKind kind, std::string_view message) {
  record_or_wait(kind, message);
  _exit(1);
}

}  // namespace linsift::checker
