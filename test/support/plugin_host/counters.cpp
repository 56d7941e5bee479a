// Stands in front of glibc, and counts each thread's calls to the heap and for a blocking lock.

#include <dlfcn.h>
#include <pthread.h>

#include <cerrno>
#include <cstddef>

thread_local long heap_calls = 0;
thread_local long lock_calls = 0;

extern "C" {
void * __libc_malloc(std::size_t);
void * __libc_calloc(std::size_t, std::size_t);
void * __libc_realloc(void *, std::size_t);
void * __libc_memalign(std::size_t, std::size_t);
void __libc_free(void *);

void * malloc(std::size_t size) { return ++heap_calls, __libc_malloc(size); }
void * calloc(std::size_t count, std::size_t size)
{
  return ++heap_calls, __libc_calloc(count, size);
}
void * realloc(void * old, std::size_t size) { return ++heap_calls, __libc_realloc(old, size); }
void * aligned_alloc(std::size_t to, std::size_t size)
{
  return ++heap_calls, __libc_memalign(to, size);
}

int posix_memalign(void ** result, std::size_t to, std::size_t size)
{
  *result = aligned_alloc(to, size);
  return *result != nullptr ? 0 : ENOMEM;
}

void free(void * old)
{
  heap_calls += old != nullptr ? 1 : 0;
  __libc_free(old);
}

int pthread_mutex_lock(pthread_mutex_t * mutex) noexcept
{
  static thread_local int (*lock)(pthread_mutex_t *) = nullptr;
  if (lock == nullptr) {
    lock = reinterpret_cast<decltype(lock)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  }
  ++lock_calls;
  return lock(mutex);
}
}
