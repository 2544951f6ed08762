/* Each simulated call, as an ordinary program. `calls NAME` prints what the calls of that group
   answered, and `calls NAME TEXT` fails unless they answer TEXT. No answer depends on the schedule. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <threads.h>
#include <unistd.h>

static char answers[4096];
static void say(int line, long value) { sprintf(strchr(answers, 0), "%d:%ld ", line, value); }
static long or_errno(long result) { return result == -1 ? -errno : result; }
#define SAY(value) say(__LINE__, (long)(value))
#define CALL(call) SAY(or_errno((long)(call)))

static pthread_t start(void* (*body)(void*), void* argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, body, argument);
  return thread;
}
static void* join(pthread_t thread) {
  void* result = NULL;
  pthread_join(thread, &result);
  return result;
}
static const struct timespec kPast = {1, 0}, kBad = {1, 2000000000};
static struct timespec in_seconds(clockid_t clock, int seconds) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_sec += seconds;
  return time;
}

static sem_t gate;
static void* pass_gate(void* result) { return sem_wait(&gate), result; }
static void note(void* value) { SAY(value); }
static void leave(void) {
  pthread_cleanup_push(note, (void*)1);
  pthread_exit((void*)7);
  pthread_cleanup_pop(0);
}
static void* exits(void* key) {
  pthread_setspecific(*(pthread_key_t*)key, (void*)3);
  pthread_cleanup_push(note, (void*)9);
  pthread_cleanup_pop(0);
  pthread_cleanup_push(note, (void*)2);
  leave();
  pthread_cleanup_pop(0);
  return NULL;
}
static void threads(void) {
  pthread_key_t key;
  pthread_key_create(&key, note);
  void* result = join(start(exits, &key));
  SAY(result);
  sem_init(&gate, 0, 0);
  pthread_t thread = start(pass_gate, (void*)5);
  SAY(pthread_tryjoin_np(thread, NULL));
  SAY(pthread_timedjoin_np(thread, NULL, &kPast));
  SAY(pthread_clockjoin_np(thread, NULL, CLOCK_PROCESS_CPUTIME_ID, &kPast));
  SAY(pthread_join(pthread_self(), NULL));
  sem_post(&gate);
  const struct timespec later = in_seconds(CLOCK_MONOTONIC, 600);
  SAY(pthread_clockjoin_np(thread, &result, CLOCK_MONOTONIC, &later));
  SAY(result);
  SAY(pthread_detach(thread = start(pass_gate, NULL)));
  SAY(pthread_detach(thread));
  SAY(pthread_join(thread, NULL));
}

static mtx_t c11_mutex;
static cnd_t c11_condition;
static int c11_count;
static void c11_once(void) { c11_count += 10; }
static int c11_work(void* key) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, c11_once);
  tss_set(*(tss_t*)key, key);
  mtx_lock(&c11_mutex);
  ++c11_count;
  cnd_broadcast(&c11_condition);
  mtx_unlock(&c11_mutex);
  thrd_yield();
  thrd_exit(tss_get(*(tss_t*)key) == key ? -4 : 0);
}
static void c11(void) {
  thrd_t thread[2];
  tss_t key;
  int result = 0;
  mtx_init(&c11_mutex, mtx_timed), cnd_init(&c11_condition), tss_create(&key, NULL);
  for (int i = 0; i < 2; ++i) SAY(thrd_create(&thread[i], c11_work, &key));
  for (int i = 0; i < 2; ++i) thrd_join(thread[i], &result), SAY(result);
  SAY(c11_count);
  SAY(tss_get(key));
  SAY(mtx_lock(&c11_mutex));
  SAY(mtx_trylock(&c11_mutex));
  SAY(mtx_timedlock(&c11_mutex, &kPast));
  while ((result = cnd_timedwait(&c11_condition, &c11_mutex, &kPast)) == thrd_success) continue;
  SAY(result);
  thrd_create(&thread[0], c11_work, &key);
  while (c11_count != 13) cnd_wait(&c11_condition, &c11_mutex);
  SAY(mtx_unlock(&c11_mutex));
  thrd_join(thread[0], NULL);
  SAY(thrd_sleep(&kBad, NULL));
  mtx_destroy(&c11_mutex), cnd_destroy(&c11_condition), tss_delete(key);
}

static void* locks(void* mutex) { return (void*)(long)pthread_mutex_lock(mutex); }
static void* unlocks(void* mutex) { return (void*)(long)pthread_mutex_unlock(mutex); }
static void mutexes(void) {
  pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, robust;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  SAY(pthread_cond_wait(&condition, &checked));
  SAY(pthread_mutex_lock(&checked));
  SAY(pthread_mutex_lock(&checked));
  SAY(pthread_mutex_trylock(&checked));
  SAY(join(start(unlocks, &checked)));
  SAY(pthread_mutex_destroy(&checked));
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&robust, &attributes);
  SAY(pthread_mutex_consistent(&robust));
  for (int repairs = 1; repairs >= 0; --repairs) {
    SAY(join(start(locks, &robust)));
    SAY(pthread_mutex_lock(&robust));
    SAY(join(start(unlocks, &robust)));
    if (repairs) SAY(pthread_mutex_consistent(&robust));
    SAY(pthread_mutex_unlock(&robust));
  }
  SAY(pthread_mutex_lock(&robust));
}

static void* writes(void* lock) { return pthread_rwlock_wrlock(lock), pthread_rwlock_unlock(lock), NULL; }
static void writer_preference(void) {
  pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  pthread_rwlock_rdlock(&lock);
  const pthread_t writer = start(writes, &lock);
  int error = 0;
  while ((error = pthread_rwlock_tryrdlock(&lock)) == 0) pthread_rwlock_unlock(&lock), usleep(1000);
  SAY(error);
  SAY(pthread_rwlock_timedrdlock(&lock, &kPast));
  pthread_rwlock_unlock(&lock);
  join(writer);
  SAY(pthread_rwlock_tryrdlock(&lock));
}

static void clocks(void) {
  struct timespec time;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  CALL(clock_gettime(99, &time));
  CALL(nanosleep(&kBad, NULL));
  SAY(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &kBad, NULL));
  SAY(timespec_get(&time, TIME_UTC));
  SAY(pthread_mutex_timedlock(&mutex, &kBad));
  SAY(pthread_mutex_timedlock(&mutex, &kBad));
  SAY(pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, &kPast));
  SAY(pthread_cond_timedwait(&condition, &mutex, &kBad));
  SAY(pthread_cond_clockwait(&condition, &mutex, CLOCK_BOOTTIME, &kPast));
  SAY(pthread_rwlock_timedrdlock(&lock, &kBad));
  /* On a condition that uses the real-time clock, this is long past. */
  time = in_seconds(CLOCK_MONOTONIC, 600);
  while (pthread_cond_timedwait(&condition, &mutex, &time) == 0) continue;
  SAY(in_seconds(CLOCK_MONOTONIC, 0).tv_sec < time.tv_sec);
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&condition, &attributes);
  time = in_seconds(CLOCK_MONOTONIC, 1), time.tv_nsec = 0;
  while (pthread_cond_timedwait(&condition, &mutex, &time) == 0) continue;
  SAY(in_seconds(CLOCK_MONOTONIC, 0).tv_sec >= time.tv_sec);
  sem_init(&gate, 0, 0);
  CALL(sem_timedwait(&gate, &kBad));
  CALL(sem_clockwait(&gate, CLOCK_MONOTONIC, &kPast));
  int word = 0;
  CALL(syscall(SYS_futex, &word, FUTEX_WAIT, 1, NULL));
  CALL(syscall(SYS_futex, &word, FUTEX_WAIT, 0, &kBad));
  while (syscall(SYS_futex, &word, FUTEX_WAIT_BITSET, 0, &kPast, NULL, 1) == 0) continue;
  SAY(errno);
  CALL(syscall(SYS_futex, &word, FUTEX_WAKE_BITSET, 1, NULL, NULL, 0));
}

static void chance(void) {
  SAY(rand()), SAY(random()), SAY(lrand48());
  srand(42), srand48(42);
  SAY(rand()), SAY(mrand48()), SAY(drand48() * 1e6);
  uint64_t drawn[5] = {0};
  CALL(getrandom(&drawn[0], 8, 0));
  CALL(getentropy(&drawn[1], 8));
  CALL(getentropy(answers, 257));
  arc4random_buf(&drawn[2], 8);
  CALL(read(open("/dev/urandom", O_RDONLY), &drawn[3], 8));
  SAY(fread(&drawn[4], 8, 1, fopen("/dev/urandom", "r")));
  for (int i = 0; i < 5; ++i) SAY(drawn[i] != 0 && drawn[i] != drawn[(i + 1) % 5]);
  SAY(arc4random_uniform(3) < 3);
  SAY(sched_getcpu() < sysconf(_SC_NPROCESSORS_CONF));
}

static void mappings(void) {
  const long page = 4096, both = PROT_READ | PROT_WRITE, plain = MAP_PRIVATE | MAP_ANONYMOUS;
  CALL(mmap(NULL, 0, both, plain, -1, 0));
  CALL(mmap(NULL, page, both, MAP_PRIVATE, -1, 0));
  /* A ring buffer: one file, mapped twice. */
  const int file = memfd_create("ring", 0);
  CALL(ftruncate(file, page));
  volatile char* ring = mmap(NULL, 2 * page, PROT_NONE, plain, -1, 0);
  for (int i = 0; i < 2; ++i) mmap((char*)ring + i * page, page, both, MAP_SHARED | MAP_FIXED, file, 0);
  SAY(ring[page + 1]), ring[1] = 5, SAY(ring[page + 1]);
  CALL(mmap((char*)ring, page, both, plain | MAP_FIXED_NOREPLACE, -1, 0));
  CALL(munmap((char*)ring + 1, page));
  CALL(munmap((char*)ring, 2 * page));
  char* grown = mmap(NULL, 3 * page, both, plain, -1, 0);
  grown[0] = 7;
  CALL(munmap(grown + 2 * page, page));
  SAY(mremap(grown, 2 * page, page, 0) == grown);
  grown = mremap(grown, page, 300 * page, MREMAP_MAYMOVE);
  SAY(grown[0]), SAY(grown[299 * page]);
  CALL(mprotect(grown, page, PROT_READ));
  CALL(getrandom(grown + page, 1, 0));
  CALL(madvise(grown, page, MADV_DONTNEED)), SAY(grown[0]);
  char* huge = mmap(NULL, 1L << 36, PROT_NONE, plain | MAP_NORESERVE, -1, 0);
  CALL(mprotect(huge + (1L << 35), page, both));
  SAY(huge[1L << 35]++);
  CALL(munmap(huge, 1L << 36));
  int* array = reallocarray(calloc(2, sizeof(int)), 64, sizeof(int));
  SAY(array[1]);
}

static int ends[2];
static void* feeds(void* text) {
  static char large[100000];
  if (text == NULL) return (void*)write(ends[1], large, sizeof large);
  const struct iovec parts[] = {{text, 2}, {"\n", 1}};
  return writev(ends[1], parts, 2), close(ends[1]), NULL;
}
static void pipes(void) {
  static char bytes[100000];
  pipe(ends);
  pthread_t feeder = start(feeds, NULL);
  for (size_t got = 0; got < sizeof bytes;) got += read(ends[0], bytes, sizeof bytes);
  SAY(join(feeder));
  feeder = start(feeds, "ab");
  FILE* stream = fdopen(dup(ends[0]), "r");
  SAY(strlen(fgets(bytes, 9, stream)));
  CALL(read(ends[0], bytes, 1));
  join(feeder);
  pipe2(ends, O_NONBLOCK);
  CALL(read(ends[0], bytes, 1));
  close(ends[0]), signal(SIGPIPE, SIG_IGN);
  CALL(write(ends[1], bytes, 1));
  CALL(read(ends[0], bytes, 1));
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  CALL(recv(ends[0], bytes, 1, MSG_DONTWAIT));
  feeder = start(feeds, "cd");
  CALL(recv(ends[0], bytes, 9, MSG_WAITALL)), SAY(bytes[1]);
  join(feeder);
  CALL(send(ends[0], bytes, 1, MSG_NOSIGNAL));
}

static void* counts(void* descriptor) { return eventfd_write(*(int*)descriptor, 3), NULL; }
static void polling(void) {
  int event = eventfd(0, 0), timer = timerfd_create(CLOCK_MONOTONIC, 0), poller = epoll_create1(0);
  uint64_t count = 0;
  struct pollfd polled = {event, POLLIN, 0};
  CALL(poll(&polled, 1, 1));
  pthread_t thread = start(counts, &event);
  CALL(poll(&polled, 1, -1)), SAY(polled.revents);
  CALL(eventfd_read(event, &count)), SAY(count);
  join(thread);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(event, &set);
  struct timeval brief = {0, 1000};
  CALL(select(event + 1, &set, NULL, NULL, &brief)), SAY(FD_ISSET(event, &set)), SAY(brief.tv_usec);
  thread = start(counts, &event);
  FD_SET(event, &set);
  CALL(pselect(event + 1, &set, NULL, NULL, NULL, NULL)), SAY(FD_ISSET(event, &set));
  join(thread);
  struct epoll_event edge = {EPOLLIN | EPOLLET, {.u32 = 1}}, level = {EPOLLIN, {.u32 = 2}}, got;
  CALL(epoll_ctl(poller, EPOLL_CTL_ADD, event, &edge));
  CALL(epoll_ctl(poller, EPOLL_CTL_ADD, event, &edge));
  CALL(epoll_ctl(poller, EPOLL_CTL_ADD, timer, &level));
  CALL(epoll_wait(poller, &got, 1, -1)), SAY(got.data.u32);
  CALL(epoll_wait(poller, &got, 1, 0));
  struct itimerspec times = {{0, 0}, {0, 2000000}};
  CALL(timerfd_settime(timer, 0, &times, NULL));
  CALL(epoll_wait(poller, &got, 1, -1)), SAY(got.data.u32);
  CALL(read(timer, &count, 8)), SAY(count);
  CALL(timerfd_gettime(timer, &times)), SAY(times.it_value.tv_nsec);
  times.it_value = kBad;
  CALL(timerfd_settime(timer, 0, &times, NULL));
}

static void handle(int number) { SAY(number); }
static void process(void) {
  struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESETHAND};
  sigaction(SIGUSR1, &action, &action), SAY(action.sa_handler == SIG_DFL);
  SAY(raise(SIGUSR1));
  SAY(signal(SIGUSR1, handle) == SIG_DFL);
  SAY(pthread_kill(pthread_self(), SIGUSR1));
  CALL(sigaction(SIGKILL, &action, NULL));
  SAY(getenv("CALLS_MARK") != NULL), setenv("CALLS_MARK", "1", 1), SAY(getenv("CALLS_MARK") != NULL);
  SAY(getenv("LD_PRELOAD") != NULL);
  char path[4096];
  snprintf(path, sizeof path, "%s/made-%d", getenv("TMPDIR"), getpid());
  SAY(open(path, O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0);
  SAY(getchar()), SAY(getchar());
}

static void* idles(void* nothing) { return nothing; }
int main(int count, char** words) {
#define GROUP(name) {#name, name}
  const struct {
    const char* name;
    void (*run)(void);
  } groups[] = {GROUP(threads), GROUP(c11), GROUP(mutexes), GROUP(writer_preference), GROUP(clocks),
                GROUP(chance), GROUP(mappings), GROUP(pipes), GROUP(polling), GROUP(process)};
  /* So that there is more than one execution, each of which must start afresh. */
  join(start(idles, NULL));
  for (size_t i = 0; i < sizeof groups / sizeof *groups; ++i) {
    if (count == 1) puts(groups[i].name);
    if (count > 1 && strcmp(groups[i].name, words[1]) == 0) groups[i].run();
  }
  printf("%s", answers);
  return count > 2 && strcmp(answers, words[2]) != 0;
}
