/* The threads and the memory of the simulated GPU. Threads are fibers that take turns, and a block
 * runs alone with its cluster unless the launch is cooperative. */
#include "machine.h"

#include <sys/mman.h>

#include "double.h"

enum { WARP = 32, STACK_BYTES = 512 << 10, HEAP_BYTES = 256 << 20, MOST_THREADS = 1 << 14 };
#define LOCAL_BIT (1ull << 59)
#define CONST_BIT (1ull << 58)

typedef struct block {
  unsigned index[3], live, arrived, votes, outcome, phase;
  struct block *cluster;
  char *shared;
} block;

typedef struct copy {
  void *to, *from;
  u32 bytes, batch;
  struct copy *next;
} copy;

typedef struct thread {
  void *stack_pointer;
  block *block;
  unsigned number;
  enum { RUNNING, MEETING, ASKING, AT_BARRIER, ENDED } state;
  u32 mask, met, cluster_arrivals, batches;
  copy *copies;
  u64 value, values[WARP];
} thread;

static const launch *running;
static thread threads[MOST_THREADS], *me;
static char *stacks, *workspace;
static void *scheduler;
static unsigned error, events, block_size, static_shared = 16;

/* ---- Threads ---- */

void switch_stack(void **from, void *to);
__asm__(".text\nswitch_stack:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n");

void yield(void) { switch_stack(&me->stack_pointer, scheduler); }

void fence(void) { yield(); }

void end_thread(void) {
  me->state = ENDED;
  me->block->live--, events++;
  for (;;) yield();
}

void fail(unsigned code, const char *what, u64 address) {
  if (what) fprintf(stderr, "simulator: %s at %#llx\n", what, (unsigned long long)address);
  error = code;
  end_thread();
}

void trap(void) { fail(LAUNCH_FAILED, NULL, 0); }

void unsupported(const char *what) { fail(LAUNCH_FAILED, what, 0); }

static void start_thread(void) {
  running->kernel->code((void **)running->parameters);
  end_thread();
}

static char *stack_of(const thread *each) { return stacks + (size_t)(each - threads) * STACK_BYTES; }

static unsigned product(const unsigned *extents) { return extents[0] * extents[1] * extents[2]; }

static unsigned coordinate(unsigned number, const unsigned *extents, int axis) {
  for (int lower = 0; lower < axis; lower++) number /= extents[lower];
  return number % extents[axis];
}

/* Blocks are numbered cluster by cluster. */
static void place(block *each, unsigned number) {
  unsigned size = product(running->cluster), clusters[3];
  each->cluster = each - number % size;
  for (int axis = 0; axis < 3; axis++) clusters[axis] = running->grid[axis] / running->cluster[axis];
  for (int axis = 0; axis < 3; axis++)
    each->index[axis] = coordinate(number / size, clusters, axis) * running->cluster[axis] +
                        coordinate(number % size, running->cluster, axis);
}

static void run_together(unsigned first, unsigned count) {
  block blocks[count];
  size_t shared_bytes = static_shared + running->shared_bytes;
  REQUIRE(count * block_size <= MOST_THREADS);
  thread *end = threads;
  for (block *each = blocks; each < blocks + count; each++, first++) {
    *each = (block){.live = block_size};
    REQUIRE(posix_memalign((void **)&each->shared, 256, shared_bytes) == 0);
    memset(each->shared, 0xcd, shared_bytes);
    place(each, first);
    for (unsigned number = 0; number < block_size; number++, end++) {
      void **top = (void **)(stack_of(end) + STACK_BYTES) - 2;
      *top = start_thread;
      end->stack_pointer = top - 6, end->block = each, end->number = number, end->state = RUNNING;
      end->cluster_arrivals = 0, end->copies = NULL;
    }
  }
  for (int is_alive = 1; is_alive && !error;) {
    unsigned before = events;
    is_alive = 0;
    for (me = threads; me < end && !error; me++) {
      events += me->state == RUNNING || me->state == ASKING;
      if (me->state != ENDED) is_alive = 1, switch_stack(&scheduler, me->stack_pointer);
    }
    if (is_alive && events == before) error = LAUNCH_FAILED, fputs("simulator: a deadlock\n", stderr);
  }
  for (block *each = blocks; each < blocks + count; each++) free(each->shared);
}

unsigned run_grid(const launch *launch) {
  if (!stacks) {
    stacks = mmap(NULL, (size_t)MOST_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    workspace = memset(add_block(8), 0, 8);
  }
  running = launch, block_size = product(launch->block);
  unsigned blocks = product(launch->grid);
  unsigned together = launch->is_cooperative ? blocks : product(launch->cluster);
  for (unsigned first = 0; first < blocks && !error; first += together)
    run_together(first, together);
  return error;
}

u32 own_lane(void) { return me->number % WARP; }

u64 special(enum special name, int axis) {
  static u64 ticks;
  u64 grid_state = running->is_cooperative ? (u64)workspace | DEVICE_BIT : 0;
  switch (name) {
  case R_tid: return coordinate(me->number, running->block, axis);
  case R_ntid: return running->block[axis];
  case R_ctaid: return me->block->index[axis];
  case R_nctaid: return running->grid[axis];
  case R_warpid: return me->number / WARP;
  case R_envreg1: return grid_state >> 32;
  case R_envreg2: return (u32)grid_state;
  case R_dynamic_smem_size: return running->shared_bytes;
  default: return ticks += 100;
  }
}

u64 cluster_special(enum cluster_special name, int axis) {
  const unsigned *index = me->block->index, *cluster = running->cluster;
  switch (name) {
  case R_clusterid: return index[axis] / cluster[axis];
  case R_nclusterid: return running->grid[axis] / cluster[axis];
  case R_cluster_ctaid: return index[axis] % cluster[axis];
  case R_cluster_nctaid: return cluster[axis];
  case R_cluster_ctarank:
    return index[0] % cluster[0] +
           cluster[0] * (index[1] % cluster[1] + cluster[1] * (index[2] % cluster[2]));
  default: return product(cluster);
  }
}

/* ---- Waiting for other threads ---- */

u32 barrier(int predicate) {
  block *own = me->block;
  own->arrived++, own->votes += predicate != 0;
  me->state = AT_BARRIER;
  for (unsigned phase = own->phase; phase == own->phase;) {
    if (own->arrived < own->live) {
      yield();
      continue;
    }
    own->outcome = own->votes, own->arrived = own->votes = 0, own->phase++, events++;
    for (thread *each = me - me->number; each < me - me->number + block_size; each++)
      if (each->state == AT_BARRIER) each->state = RUNNING;
  }
  return own->outcome;
}

void cluster_arrive(void) { me->cluster_arrivals++; }

void cluster_wait(void) {
  thread *first = me - me->number - (me->block - me->block->cluster) * block_size;
  for (thread *each = first; each < first + product(running->cluster) * block_size; each++)
    while (each->state != ENDED && each->cluster_arrivals < me->cluster_arrivals) yield();
}

/* The lanes of this warp that are in `state`. With `like_me`, only those with this one's mask. */
static u32 lanes_in(unsigned state, int like_me) {
  u32 lanes = 0;
  unsigned own = me->number % WARP;
  for (unsigned lane = 0; lane < WARP; lane++) {
    thread *each = me - own + lane;
    unsigned actual = me->number - own + lane < block_size ? each->state : ENDED;
    lanes |= (u32)(actual == state && (!like_me || each->mask == me->mask)) << lane;
  }
  return lanes;
}

static void release(u32 lanes) {
  thread *warp = me - me->number % WARP;
  events++;
  for (thread *each = warp; each < warp + WARP; each++) {
    if (!(lanes >> (each - warp) & 1)) continue;
    each->state = RUNNING, each->met = lanes;
    for (int lane = 0; lane < WARP; lane++) each->values[lane] = warp[lane].value;
  }
}

static void meet(u32 mask, u64 value) {
  if (!(mask >> me->number % WARP & 1)) fail(LAUNCH_FAILED, "a lane is not in its own mask", mask);
  me->state = MEETING, me->mask = mask, me->value = value;
  while (me->state == MEETING) {
    u32 waiting = lanes_in(MEETING, 1);
    if (mask & ~waiting & ~lanes_in(ENDED, 0)) yield();
    else release(waiting);
  }
}

/* A warp converges as far as it can: once no lane runs, those at the same place are active. */
u32 active_lanes(int place) {
  me->state = ASKING, me->mask = (u32)place;
  for (int turns = 0; me->state == ASKING; turns++) {
    if (lanes_in(RUNNING, 0) && turns < 100) yield();
    else release(lanes_in(ASKING, 1));
  }
  return me->met;
}

u64 value_of_lane(int lane) { return me->values[lane]; }

u32 lanes_with(u32 mask, u64 own, u64 wanted) {
  meet(mask, own);
  u32 lanes = 0;
  for (int lane = 0; lane < WARP; lane++) lanes |= (u32)(me->values[lane] == wanted) << lane;
  return lanes & me->met;
}

u32 ballot(u32 mask, int predicate) { return lanes_with(mask, predicate, 1); }
u32 match_any(u32 mask, u64 value) { return lanes_with(mask, value, value); }

u32 match_all(u32 mask, u64 value) {
  u32 lanes = match_any(mask, value);
  return lanes == me->met ? lanes : 0;
}

u32 shuffle(u32 mask, u32 value, int lane) {
  meet(mask, value);
  return me->met >> lane & 1 ? me->values[lane] : 0xcdcdcdcd;
}

/* ---- Memory ---- */

u64 new_variable(enum space space, u64 bytes) {
  if (space != IN_shared)
    return from_generic(space, (u64)memset(add_block(bytes), 0, bytes) | DEVICE_BIT);
  static_shared += (bytes + 15) / 16 * 16;
  return static_shared - (bytes + 15) / 16 * 16;
}

void fill(enum space space, u64 variable, const void *values, u64 bytes) {
  memcpy(reach(to_generic(space, variable), bytes), values, bytes);
}

u64 to_generic(enum space space, u64 address) {
  if (space == IN_shared) return (u64)me->block->shared + (u32)address;
  return address ^ (space == IN_local ? LOCAL_BIT : space == IN_const ? CONST_BIT : 0);
}

u64 from_generic(enum space space, u64 address) {
  return space == IN_shared ? address - (u64)me->block->shared : to_generic(space, address);
}

u64 map_shared(u64 address, u32 rank) {
  if (rank >= product(running->cluster)) fail(ILLEGAL_ADDRESS, "no such block", rank);
  return (u64)me->block->cluster[rank].shared + from_generic(IN_shared, address);
}

static int holds(enum space space, u64 address, u64 bytes) {
  u64 shared_bytes = static_shared + running->shared_bytes;
  switch (space) {
  case IN_shared:
    address -= (u64)me->block->shared;
    return address < shared_bytes && address + bytes <= shared_bytes;
  case IN_local:
  case IN_param: return address - (u64)stack_of(me) < STACK_BYTES;
  case IN_generic:
    for (unsigned rank = 0; rank < product(running->cluster); rank++) {
      const block *each = me->block->cluster + rank;
      u64 offset = address - (u64)each->shared;
      if (offset < shared_bytes) return offset + bytes <= shared_bytes && each->live;
    }
    return holds(IN_local, address, bytes) || holds(IN_global, address, bytes);
  default: return reach_from_device(address, bytes) != NULL;
  }
}

int is_in(enum space space, u64 address) { return holds(space, address, 1); }

void *at(enum space space, u64 address, u64 bytes) {
  u64 generic = to_generic(space, address);
  if (!holds(space, generic, bytes)) fail(ILLEGAL_ADDRESS, "an illegal address", address);
  if (generic % bytes) fail(MISALIGNED_ADDRESS, "a misaligned address", address);
  return (void *)(generic & ~DEVICE_BIT);
}

/* A copy is done as late as the program allows: when it is waited for. */
void copy_async(u64 to, u64 from, u32 bytes) {
  copy made = {at(IN_shared, to, bytes), at(IN_global, from, bytes), bytes, me->batches, me->copies};
  me->copies = memcpy(malloc(sizeof made), &made, sizeof made);
}

void commit_copies(void) { me->batches++; }

void await_copies(u32 pending) {
  for (copy **link = &me->copies, *each; (each = *link);) {
    if (me->batches - each->batch <= pending) link = &each->next;
    else memcpy(each->to, each->from, each->bytes), *link = each->next, free(each);
  }
}

/* ---- What the driver links into every module ---- */

/* Addresses are used again only once the heap is empty, so the arena is larger than the limit. */
size_t heap_limit = 8 << 20;
static char *heap;
static size_t heap_used, heap_live;

void ptx_malloc(void **parameters, void *result) {
  if (!heap) heap = add_block(HEAP_BYTES);
  u64 bytes = (ARGUMENT(u64, 0) + 31) / 16 * 16;
  *(u64 *)result = 0;
  if (ARGUMENT(u64, 0) > heap_limit || heap_live + bytes > heap_limit) return;
  REQUIRE(heap_used + bytes <= HEAP_BYTES);
  *(u64 *)(heap + heap_used) = bytes;
  *(u64 *)result = (u64)(heap + heap_used + 16) | DEVICE_BIT;
  heap_used += bytes, heap_live += bytes;
}

void ptx_free(void **parameters, void *result) {
  u64 address = ARGUMENT(u64, 0), *size = (u64 *)(address ^ DEVICE_BIT) - 2;
  if ((void)result, !address) return;
  if ((u64)size - (u64)heap >= heap_used || !*size) fail(LAUNCH_FAILED, "a bad free", address);
  if (!(heap_live -= *size)) heap_used = 0;
  *size = 0;
}

/* xcuf formats output itself, so one string is all that it ever prints. */
void ptx_vprintf(void **parameters, void *result) {
  REQUIRE(strcmp(at(IN_generic, ARGUMENT(u64, 0), 1), "%s") == 0);
  fputs(at(IN_generic, *(u64 *)at(IN_generic, ARGUMENT(u64, 1), 8), 1), stdout);
  *(u32 *)result = 1;
}

void ptx___assertfail(void **parameters, void *result) {
  fprintf(stderr, "%s:%u: %s\n", (char *)at(IN_generic, ARGUMENT(u64, 1), 1), ARGUMENT(u32, 2),
          (char *)at(IN_generic, ARGUMENT(u64, 0), 1));
  (void)result, fail(ASSERT, NULL, 0);
}
