#include "libraries.h"

int next_number(int& counter) { return ++counter; }
void publish(std::atomic<bool>& flag) { flag.store(true, std::memory_order_release); }
bool is_published(const std::atomic<bool>& flag) { return flag.load(std::memory_order_acquire); }
