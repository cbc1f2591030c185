/* Blocks that wait for each other: those of a cooperative launch, and those of a cluster. They must
 * be running at once, so each gets a system thread. */
#include <sched.h>
#include <stdlib.h>

#include "../base/observer.h"
#include "cpu.h"

/* As many threads as a large GPU holds. Each one that waits keeps a few pages of stack. */
enum { MAX_BLOCKS = 2048, MAX_THREADS = 256 * 1024, MAX_CLUSTER = 16 };

typedef struct barrier {
  int64_t blocks, arrived, finished;
  uint64_t round;
} barrier;

/* The system threads that run one cluster after another. */
typedef struct team {
  barrier inside, between;
  xcuf_context *members[MAX_CLUSTER];
} team;

typedef struct grid {
  const xcuf_launch *launch;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  enum { STARTING, RUNNING, CANCELLED } phase;
  int64_t cluster_size, clusters, team_count, claimed;
  barrier whole;
  uint64_t state;
  team *teams;
} grid;

static _Thread_local grid *own_grid;
static _Thread_local team *own_team;

/* With the lock held. Blocks that have returned count as having arrived. */
static void open_if_complete(barrier *at) {
  if (!at->arrived || at->arrived + at->finished < at->blocks) return;
  const xcuf_symbol *kernel = own_grid->launch->kernel;
  if (at == &own_grid->whole && at->finished)
    xcuf_fatal(NULL, 0,
               "in kernel %s from %s: deadlock: %lld of %lld blocks have returned, so a grid "
               "barrier can never complete",
               kernel->name, kernel->module->image->source, (long long)at->finished,
               (long long)at->blocks);
  if (at == &own_team->between) own_team->inside.finished = 0;
  at->arrived = 0;
  at->round++;
  pthread_cond_broadcast(&own_grid->changed);
}

static void wait_at(barrier *at) {
  pthread_mutex_lock(&own_grid->lock);
  uint64_t round = at->round;
  at->arrived++;
  open_if_complete(at);
  while (at->round == round) pthread_cond_wait(&own_grid->changed, &own_grid->lock);
  pthread_mutex_unlock(&own_grid->lock);
}

static void leave(barrier *at) {
  pthread_mutex_lock(&own_grid->lock);
  at->finished++;
  open_if_complete(at);
  pthread_mutex_unlock(&own_grid->lock);
}

static void wait_for_blocks(barrier *at) {
  XCUF_NOTIFY(block_waits());
  wait_at(at);
  XCUF_NOTIFY(block_resumes(at == &own_grid->whole));
}

void xcuf_wait_for_grid(void) { wait_for_blocks(&own_grid->whole); }

uint64_t *xcuf_grid_state(void) { return &own_grid->state; }

void xcuf_synccluster(void) {
  /* The first thread to leave the block's barrier waits for them all. */
  static _Thread_local bool is_due;
  is_due = own_team != NULL;
  xcuf_syncthreads();
  if (is_due) wait_for_blocks(&own_team->inside);
  is_due = false;
  xcuf_syncthreads();
}

char *xcuf_map_shared(char *address, int32_t rank) {
  if (rank < 0 || rank >= (own_grid ? own_grid->cluster_size : 1))
    xcuf_fatal(NULL, 0, "cluster_map_shared_rank: the cluster has no block %d", rank + 1);
  if (!own_team) return address;
  const xcuf_context *own = &xcuf_thread, *other;
  while (!(other = __atomic_load_n(&own_team->members[rank], __ATOMIC_ACQUIRE)) ||
         !__atomic_load_n(&other->shared, __ATOMIC_ACQUIRE))
    sched_yield();
  const char *end = own->dynamic_shared + own->geometry.dynamic_shared_bytes;
  if (address >= own->shared && address <= end) return other->shared + (address - own->shared);
  /* A device procedure's shared variable is thread-local, like the context. */
  return address + ((intptr_t)other - (intptr_t)own);
}

static int64_t block_number(const xcuf_geometry *geometry, int64_t cluster, int64_t rank) {
  int64_t number = 0, step = 1;
  for (int axis = 0; axis < 3; step *= geometry->grid[axis++]) {
    int64_t size = geometry->cluster[axis], count = geometry->grid[axis] / size;
    number += step * (cluster % count * size + rank % size);
    cluster /= count, rank /= size;
  }
  return number;
}

static void *run_member(void *argument) {
  grid *all = own_grid = argument;
  pthread_mutex_lock(&all->lock);
  while (all->phase == STARTING) pthread_cond_wait(&all->changed, &all->lock);
  int64_t first = all->claimed / all->cluster_size, rank = all->claimed++ % all->cluster_size;
  pthread_mutex_unlock(&all->lock);
  if (all->phase == CANCELLED) return NULL;

  own_team = &all->teams[first];
  __atomic_store_n(&own_team->members[rank], &xcuf_thread, __ATOMIC_RELEASE);
  for (int64_t cluster = first; cluster < all->clusters; cluster += all->team_count) {
    int64_t block = block_number(&all->launch->geometry, cluster, rank);
    xcuf_run_guarded(all->launch, block, block + 1);
    leave(&all->whole);
    leave(&own_team->inside);
    wait_at(&own_team->between); /* The others may still be reading this block's shared memory. */
  }
  return NULL;
}

static int64_t volume(const int32_t *extents) {
  return (int64_t)extents[0] * extents[1] * extents[2];
}

bool xcuf_is_cooperative(const xcuf_launch *launch) {
  /* A kernel that has a loop form does not reach into its cluster. */
  bool has_cluster = volume(launch->geometry.cluster) > 1 && !launch->kernel->kernel->loop;
  return launch->cooperative || has_cluster;
}

int xcuf_run_cooperative(const xcuf_launch *launch, int64_t blocks) {
  int64_t size = volume(launch->geometry.cluster), clusters = blocks / size, teams = clusters;
  if (size > MAX_CLUSTER) return XCUF_ErrorInvalidValue;
  int64_t cores = XCUF_IS_OBSERVED ? 1 : xcuf_pool_size();
  if (!launch->cooperative && teams > cores) teams = cores;
  int64_t count = teams * size;
  if (launch->cooperative &&
      (count > MAX_BLOCKS || count * volume(launch->geometry.block) > MAX_THREADS))
    return XCUF_ErrorCooperativeLaunchTooLarge;
  grid all = {.launch = launch,
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .changed = PTHREAD_COND_INITIALIZER,
              .cluster_size = size,
              .clusters = clusters,
              .team_count = teams,
              .whole.blocks = blocks,
              .teams = xcuf_new((size_t)teams, sizeof(team))};
  for (team *each = all.teams; each < all.teams + teams; each++)
    *each = (team){.inside.blocks = size, .between.blocks = size};
  pthread_t *threads = xcuf_new((size_t)count, sizeof *threads);
  int64_t started = 0;
  while (started < count && xcuf_start_thread(&threads[started], run_member, &all)) started++;

  pthread_mutex_lock(&all.lock);
  all.phase = started == count ? RUNNING : CANCELLED;
  pthread_cond_broadcast(&all.changed);
  pthread_mutex_unlock(&all.lock);
  for (int64_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
  free(threads);
  free(all.teams);
  return started == count ? XCUF_Success : XCUF_ErrorCooperativeLaunchTooLarge;
}
