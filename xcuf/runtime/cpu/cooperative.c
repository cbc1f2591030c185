/* Cooperative launches. All blocks must be running at once, so each gets a system thread. */
#include <stdlib.h>

#include "cpu.h"

/* As many threads as a large GPU holds. Each one that waits keeps a few pages of stack. */
enum { MAX_BLOCKS = 2048, MAX_THREADS = 256 * 1024 };

typedef struct grid {
  const xcuf_launch *launch;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  enum { STARTING, RUNNING, CANCELLED } phase;
  int64_t blocks, claimed, arrived, finished;
  uint64_t round;
} grid;

static _Thread_local grid *own_grid;

static void check_for_deadlock(const grid *all) {
  if (!all->arrived || all->arrived + all->finished < all->blocks) return;
  const xcuf_symbol *kernel = all->launch->kernel;
  xcuf_fatal(NULL, 0,
             "in kernel %s from %s: deadlock: %lld of %lld blocks have returned, so a grid barrier "
             "can never complete",
             kernel->name, kernel->module->image->source, (long long)all->finished,
             (long long)all->blocks);
}

void xcuf_wait_for_grid(void) {
  grid *all = own_grid;
  pthread_mutex_lock(&all->lock);
  uint64_t round = all->round;
  if (++all->arrived == all->blocks) {
    all->arrived = 0;
    all->round++;
    pthread_cond_broadcast(&all->changed);
  }
  check_for_deadlock(all);
  while (all->round == round) pthread_cond_wait(&all->changed, &all->lock);
  pthread_mutex_unlock(&all->lock);
}

static void *run_one_block(void *argument) {
  grid *all = own_grid = argument;
  pthread_mutex_lock(&all->lock);
  while (all->phase == STARTING) pthread_cond_wait(&all->changed, &all->lock);
  int64_t block = all->claimed++;
  pthread_mutex_unlock(&all->lock);
  if (all->phase == CANCELLED) return NULL;

  xcuf_run_blocks(all->launch, block, block + 1);
  pthread_mutex_lock(&all->lock);
  all->finished++;
  check_for_deadlock(all);
  pthread_mutex_unlock(&all->lock);
  return NULL;
}

int xcuf_run_cooperative(const xcuf_launch *launch, int64_t blocks) {
  const int32_t *block = launch->geometry.block;
  if (blocks > MAX_BLOCKS || blocks * block[0] * block[1] * block[2] > MAX_THREADS)
    return XCUF_ErrorCooperativeLaunchTooLarge;
  grid all = {.launch = launch,
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .changed = PTHREAD_COND_INITIALIZER,
              .blocks = blocks};
  pthread_t *threads = xcuf_new((size_t)blocks, sizeof *threads);
  int64_t started = 0;
  while (started < blocks && xcuf_start_thread(&threads[started], run_one_block, &all)) started++;

  pthread_mutex_lock(&all.lock);
  all.phase = started == blocks ? RUNNING : CANCELLED;
  pthread_cond_broadcast(&all.changed);
  pthread_mutex_unlock(&all.lock);
  for (int64_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
  free(threads);
  return started == blocks ? XCUF_Success : XCUF_ErrorCooperativeLaunchTooLarge;
}
