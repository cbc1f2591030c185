/* The contract between the code that xcuf generates and its runtime.
 *
 * Users keep object files, so this contract only grows. A release may add functions, and may add
 * fields to the end of a record if it also raises XCUF_ABI_VERSION; the runtime goes on reading
 * the records of every earlier version. The target is x86-64 Linux, and the byte offsets that
 * generated code relies on are asserted at the end of this file.
 *
 *   1. Images: what an object file says about its device code
 *   2. Registration and launches            (host code calls these)
 *   3. Memory and transfers                 (host code calls these)
 *   4. Kernel loops                         (host code calls these)
 *   5. Services for the CPU form            (device code calls these)
 *   6. Device procedures of `cudafor`       (device code calls these, on both targets)
 */
#ifndef XCUF_ABI_H
#define XCUF_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XCUF_ABI_VERSION 2

/* Flang's descriptor: the CFI_cdesc_t of its ISO_Fortran_binding.h. */
typedef struct xcuf_descriptor xcuf_descriptor;

/* ---- 1. Images ---------------------------------------------------------------------------------
 *
 * Device code is compiled twice. The GPU form is PTX text. The CPU form is machine code in the
 * same object file, under renamed symbols, so a device variable is separate from its host shadow.
 * An image lists only what its file defines. A use from another file needs no entry: the system
 * linker resolves it in the CPU form, and the driver's linker in the PTX.
 */

/* Extents, in the order x, y, z. Without clusters, `cluster` is 1, 1, 1. */
typedef struct xcuf_geometry {
  int32_t grid[3];
  int32_t block[3];
  int32_t cluster[3];
  int32_t dynamic_shared_bytes;
} xcuf_geometry;

/* In both forms of a kernel, params[i] points to the bytes of argument i, as in cuLaunchKernel.
 * A descriptor is passed by value: params[i] points to the descriptor itself. All threads share
 * those bytes, so they are read-only. */

/* The loop form runs every thread of the blocks first <= n < end, where
 * n = x + grid.x * (y + grid.y * z), counted from 0. Workers call it at the same time on disjoint
 * ranges. `shared` and `scratch` are those of xcuf_thread, which is set up except for `thread` and
 * `block`; store those before calling a device procedure that reads them. This form must not call
 * the barriers and warp functions of parts 5 and 6, other than the xcuf_block_ ones. */
typedef void xcuf_loop_entry(void **params, const xcuf_geometry *geometry, int64_t first,
                             int64_t end, char *shared, char *scratch);

/* The thread form runs the one thread that xcuf_thread describes, on a fiber with 512 KiB of stack
 * for its own use, and may call every service. A fiber never moves to another system thread. */
typedef void xcuf_thread_entry(void **params);

/* The procedures of other files that a kernel or a procedure calls. A procedure that may wait for
 * other threads has no such summary, so a weak reference to it is NULL. `state` starts as 0. */
typedef struct xcuf_callees {
  int64_t state, count;
  struct xcuf_callees *callees[];
} xcuf_callees;

/* The compiler's loop entry is the runtime's xcuf_run_loop_form, which calls `run` for each block.
 * xcuf_thread then has the block's indices, and `width` is block.x. If `row_length` is not 0, a
 * call instead runs one row, whose y and z are in xcuf_thread, of neighbouring blocks along x. */
typedef struct xcuf_loop_form {
  void (*run)(void **params, int32_t width);
  xcuf_callees *callees; /* if any of them may wait, the thread entry is used; NULL for none */
  int64_t row_length;    /* rows are joined as long as `width` does not exceed this */
  int64_t pitch;         /* if not 0, they are joined only if block.x has this value */
  int32_t sweep;         /* whether a row is finished across all blocks before the next starts */
  int32_t row_axis;      /* the axis of the launch that changes places with x */
} xcuf_loop_form;
xcuf_loop_entry xcuf_run_loop_form;

typedef struct xcuf_kernel {
  const char *name;            /* as given to RegisterFunction, and the name of the PTX entry */
  xcuf_loop_entry *loop;       /* used if it is not NULL */
  xcuf_thread_entry *thread;   /* used otherwise */
  int64_t static_shared_bytes; /* at the start of the block's shared memory */
  union {
    const xcuf_loop_form *loop_form; /* if `loop` is xcuf_run_loop_form */
    int64_t scratch_per_thread;      /* otherwise, bytes that it keeps for a thread in `scratch` */
  };
  int64_t max_threads;         /* of a block, from launch_bounds; 0 if there is none */
} xcuf_kernel;

typedef struct xcuf_variable {
  const char *name; /* as given to RegisterVariable, and the name of the PTX variable */
  void *address;    /* the CPU form's copy, which holds the initial value */
} xcuf_variable;

/* What graphs and cudaFuncGetAttributes need to know about a kernel. */
typedef struct xcuf_kernel_sizes {
  int64_t local_bytes;    /* of each thread's arrays and records */
  int64_t constant_bytes; /* of the constant variables that it uses */
  int64_t parameter_count;
  const int64_t *parameter_bytes;
} xcuf_kernel_sizes;

/* The image and everything that it points to must last as long as the program. */
typedef struct xcuf_image {
  int64_t version;    /* XCUF_ABI_VERSION at the time of compilation */
  const char *source; /* the Fortran file, for messages */
  const char *ptx;    /* NUL-terminated; NULL if the file was built without GPU code */
  int64_t kernel_count;
  const xcuf_kernel *kernels;
  int64_t variable_count;
  const xcuf_variable *variables;
  /* Named constants of other files. The runtime fills each one's PTX variable from its address. */
  int64_t constant_count;
  const xcuf_variable *constants;
  /* From version 2: one for each kernel, or NULL. */
  const xcuf_kernel_sizes *kernel_sizes;
} xcuf_image;

/* ---- 2. Registration and launches --------------------------------------------------------------
 *
 * The _FortranACUF functions have the signatures of Flang 22's flang/Runtime/CUDA headers. Each
 * file's constructor calls RegisterAllocator, RegisterModule, the other Register functions, and
 * last InitModule. All of them may be called from any host thread.
 */

/* Both put the allocators into Flang's registry, and may be called any number of times. The back
 * end is chosen later, at its first use, so a main program need not call Init. */
void _FortranACUFInit(void);
void _FortranACUFRegisterAllocator(void);

/* `data` is an xcuf_image. The result is the `module` of the functions below, as it stands. */
void *_FortranACUFRegisterModule(void *data);

/* An image that is `first` with the kernels of the `count` others too, for RegisterModule. */
void *xcuf_join_images(void *first, void *const *others, int64_t count);

/* `stub` is the address of the kernel's host symbol, by which launches in any file name it.
 * `name` must be in the image's table. */
void _FortranACUFRegisterFunction(void **module, const char *stub, char *name);

/* For a device or constant variable, and for the descriptor of an allocatable or pointer that is
 * device or managed. `shadow` is the host's copy. `name` must be in the image's table. */
void _FortranACUFRegisterVariable(void **module, char *shadow, const char *name, int64_t size);

/* For a managed variable that is not allocatable. After InitModule, *companion points to the one
 * shared copy, with its initial value; host code loads it for each access.
 *   CPU form: `name` in the image's table is the variable itself, and is accessed directly.
 *   PTX:      `name` is a visible 8-byte global that the runtime sets to the same value as
 *             *companion, and device code loads it for each access. The driver's own .managed
 *             variables exist only once the PTX is linked, which cannot be done while other files'
 *             constructors have yet to run. */
void _FortranACUFRegisterManagedVariable(void **module, void **companion, const char *name,
                                         int64_t size);
void _FortranACUFInitModule(void **module);

/* `kernel` is a registered stub. A grid extent of -1 is the `*` of the chevrons: enough blocks to
 * fill the device. A NULL `stream` is the host thread's default stream. `extra` is ignored. A bad
 * launch runs nothing and sets the last error. `params` and what it points to may be reused as
 * soon as the call returns. */
void _FortranACUFLaunchKernel(const void *kernel, intptr_t grid_x, intptr_t grid_y, intptr_t grid_z,
                              intptr_t block_x, intptr_t block_y, intptr_t block_z, int64_t *stream,
                              int32_t shared_bytes, void **params, void **extra);
void _FortranACUFLaunchClusterKernel(const void *kernel, intptr_t cluster_x, intptr_t cluster_y,
                                     intptr_t cluster_z, intptr_t grid_x, intptr_t grid_y,
                                     intptr_t grid_z, intptr_t block_x, intptr_t block_y,
                                     intptr_t block_z, int64_t *stream, int32_t shared_bytes,
                                     void **params, void **extra);
void _FortranACUFLaunchCooperativeKernel(const void *kernel, intptr_t grid_x, intptr_t grid_y,
                                         intptr_t grid_z, intptr_t block_x, intptr_t block_y,
                                         intptr_t block_z, int64_t *stream, int32_t shared_bytes,
                                         void **params, void **extra);

/* ---- 3. Memory and transfers -------------------------------------------------------------------
 *
 * A failure that no stat= receives ends the program with a message at `file` and `line`.
 */

/* The `type` of MemAlloc and MemFree. */
enum { XCUF_MEMORY_DEVICE, XCUF_MEMORY_MANAGED, XCUF_MEMORY_UNIFIED, XCUF_MEMORY_PINNED };

/* The `mode` of a transfer. */
enum { XCUF_HOST_TO_DEVICE, XCUF_DEVICE_TO_HOST, XCUF_DEVICE_TO_DEVICE };

void *_FortranACUFMemAlloc(size_t bytes, unsigned type, const char *file, int line);
void _FortranACUFMemFree(void *address, unsigned type, const char *file, int line);

/* A descriptor in managed memory, from a pool. It is not reused while a kernel may read it. */
xcuf_descriptor *_FortranACUFAllocDescriptor(size_t bytes, const char *file, int line);
void _FortranACUFFreeDescriptor(xcuf_descriptor *descriptor, const char *file, int line);

/* The device's address for an address inside a registered shadow. */
void *_FortranACUFGetDeviceAddress(void *shadow, const char *file, int line);

/* Copies a host descriptor to device memory. */
void _FortranACUFDescriptorSync(xcuf_descriptor *to, const xcuf_descriptor *from, const char *file,
                                int line);

/* Copies a descriptor to its device copy if it lies in a registered shadow, else does nothing. */
void _FortranACUFSyncGlobalDescriptor(void *shadow, const char *file, int line);

/* Ends the program if the section is not contiguous. */
void _FortranACUFDescriptorCheckSection(const xcuf_descriptor *descriptor, const char *file,
                                        int line);

/* The stream that ALLOCATE or cudaforSetDefaultStream gave to an allocation, or 0. */
void *_FortranACUFGetAssociatedStream(void *address);

/* Says which memory ALLOCATE takes: 1 is pinned, 2 device, 3 managed and 4 unified. */
void _FortranACUFSetAllocatorIndex(xcuf_descriptor *descriptor, int index, const char *file,
                                   int line);

/* ALLOCATE, after the bounds are set. The kind of memory is the descriptor's allocator index.
 * Where Flang has lost that index, it is device memory if `on_device` is set, and managed memory
 * otherwise. `pinned` may point to the first byte of any LOGICAL, and only that byte is written.
 *
 * The Allocatable and Pointer forms are the same function, as are the forms with and without Sync:
 * every change to a descriptor is followed by SyncGlobalDescriptor, because a dummy argument may
 * stand for a module variable. */
typedef int xcuf_allocate(xcuf_descriptor *descriptor, int64_t *stream, bool *pinned, bool has_stat,
                          const xcuf_descriptor *errmsg, const char *file, int line,
                          bool on_device);
xcuf_allocate _FortranACUFAllocatableAllocate, _FortranACUFAllocatableAllocateSync;
xcuf_allocate _FortranACUFPointerAllocate, _FortranACUFPointerAllocateSync;

typedef int xcuf_allocate_source(xcuf_descriptor *descriptor, const xcuf_descriptor *source,
                                 int64_t *stream, bool *pinned, bool has_stat,
                                 const xcuf_descriptor *errmsg, const char *file, int line,
                                 bool source_on_device);
xcuf_allocate_source _FortranACUFAllocatableAllocateSource;
xcuf_allocate_source _FortranACUFAllocatableAllocateSourceSync;
xcuf_allocate_source _FortranACUFPointerAllocateSource, _FortranACUFPointerAllocateSourceSync;

/* DEALLOCATE of any CUDA allocatable or pointer, global or not. Prefer it to Flang's
 * _FortranAAllocatableDeallocate, which rejects pointers, trusts the allocator index, and reads
 * device data of derived type from the host. */
int _FortranACUFAllocatableDeallocate(xcuf_descriptor *descriptor, bool has_stat,
                                      const xcuf_descriptor *errmsg, const char *file, int line);

/* Transfers follow the earlier work of the default stream, and the host may use its side of one
 * as soon as the call returns. The addresses decide the direction, so a wrong `mode` matters only
 * when an allocatable without an allocator index is allocated. */
void _FortranACUFDataTransferPtrPtr(void *to, void *from, size_t bytes, unsigned mode,
                                    const char *file, int line);
void _FortranACUFDataTransferPtrDesc(void *to, xcuf_descriptor *from, size_t bytes, unsigned mode,
                                     const char *file, int line);

/* Fortran's assignment: any strides, overlap, a scalar `from`, different numeric kinds and
 * character lengths. Derived types are copied bit for bit. DescDesc and GlobalDescDesc are the
 * same function, and reallocate an allocatable `to` of another shape; the other two do not. */
typedef void xcuf_transfer(xcuf_descriptor *to, xcuf_descriptor *from, unsigned mode,
                           const char *file, int line);
xcuf_transfer _FortranACUFDataTransferDescDesc, _FortranACUFDataTransferGlobalDescDesc;
xcuf_transfer _FortranACUFDataTransferDescDescNoRealloc, _FortranACUFDataTransferCstDesc;

/* _FortranAAssign, for a derived type on the host that has allocatable device components. If one
 * of those `has_records`, which Flang initializes from the host, the copies are managed. */
void xcuf_deep_copy(xcuf_descriptor *to, const xcuf_descriptor *from, const char *file, int line,
                    bool has_records);

/* After an asynchronous procedure of `cudafor` has been given a constant variable: the host's own
 * copy follows the device's, in the stream of that call. */
void xcuf_follow_constant(void *shadow);

/* Sets every element to the one at `value`. */
void _FortranACUFMemsetDescriptor(xcuf_descriptor *to, void *value, const char *file, int line);

/* A program whose kernels may use any host memory (-gpu=unified) is linked with a reference to
 * this. It then refuses a GPU that cannot reach pageable memory. */
extern const bool xcuf_unified_memory;

/* ---- 4. Kernel loops ------------------------------------------------------------------------- */

/* 1 if kernels run on a GPU, and 0 if they run on the CPU. */
int32_t xcuf_on_gpu(void);

/* How many blocks of `threads` threads keep the device busy with `kernel`: at least 1. It bounds
 * the grid of a kernel that strides over its iterations, and so the number of partial results. */
int64_t xcuf_resident_blocks(const void *kernel, int64_t threads);

/* Device memory for partial results, uninitialized and aligned to 256 bytes. Each host thread has
 * one such buffer, which is allocated only when it must grow. */
void *xcuf_partials(size_t bytes, const char *file, int line);

/* Waits for `stream` (NULL: the default stream), and gives the first `bytes` of that buffer in
 * host memory. The result is valid until this host thread next calls xcuf_partials. */
const void *xcuf_read_partials(size_t bytes, int64_t *stream, const char *file, int line);

/* Like xcuf_partials, for a kernel on `stream` that the host need not wait for: each stream has a
 * buffer of its own. The int32_t just before it counts finished blocks, and is 0 between kernels. */
void *xcuf_stream_partials(size_t bytes, int64_t *stream, const char *file, int line);

/* For the kernel loop that reduces a device array: the stream on which a transfer of it would run. */
int64_t xcuf_stream_of(const void *address);

/* Waits for `stream`, and gives Fortran's .TRUE. */
int32_t xcuf_on_stream(int64_t stream);

/* Follows the launch of a kernel loop. If that failed, says so; and ends the program if the loop
 * `has_results` for scalars. Otherwise the failure is the last error, as for any launch. */
void xcuf_check_kernel_loop(int32_t has_results, const char *file, int line);

/* Says that the PTX has a second entry, `name`, which does the work of a registered kernel under
 * conditions that the runtime tests at each launch. `parameters` has a letter for each of the
 * kernel's:
 *
 *   .        no condition
 *   a        a descriptor of at most XCUF_MOST_NARROW_ELEMENTS contiguous elements, whose bounds
 *            fit in 32 bits. The entry takes only its address
 *   n        a 64-bit integer that fits in 32 bits, which is how the entry takes it
 *   x, y, z  the same, and the grid has at least that many threads along this axis
 *
 * The number of the grid's threads along each axis must fit in an int32_t too.
 * `arrays` are the host's descriptors of module variables, which must be allocated and as for `a`.
 * The entry's further parameters are the bounds of each `a`, and then the address and the bounds of
 * each module array. The bounds are an int32_t lower bound and extent for each dimension.
 * Last come the layouts of all these arrays, which the entry need not take. A layout is the sum of
 * each lower bound times its stride, modulo 2^32, and then the strides of all dimensions but the
 * first. Strides count elements. */
#define XCUF_MOST_NARROW_ELEMENTS (1 << 30)
void xcuf_register_specialization(const void *stub, const char *name, const char *parameters,
                                  const xcuf_descriptor **arrays, int64_t array_count);

/* Says that device code may set this module pointer. It then meets no specialization's condition. */
void xcuf_register_moved_pointer(xcuf_descriptor *pointer);

/* ---- 5. Services for the CPU form ------------------------------------------------------------ */

/* Indices count from 0, as the GPU's registers do. */
typedef struct xcuf_context {
  int32_t thread[3];
  int32_t block[3];
  xcuf_geometry geometry;
  /* The block's shared memory, aligned to 128 bytes and uninitialized. A system thread runs one
   * block at a time, so a thread-local global serves as static shared memory too. */
  char *shared;
  /* shared + static_shared_bytes, rounded up to a multiple of 128. */
  char *dynamic_shared;
  /* scratch_per_thread times the block's threads, whose number is rounded up to a multiple of 64.
   * Aligned to 128 bytes and uninitialized. */
  char *scratch;
} xcuf_context;

/* Generated code loads and stores this directly. The fields are the same again after any call. */
extern _Thread_local xcuf_context xcuf_thread __attribute__((tls_model("initial-exec")));

/* Block barriers. Threads that have returned do not take part. A predicate is true if not 0.
 * A barrier or warp function that can never complete ends the program with a message. */
void xcuf_syncthreads(void);
int32_t xcuf_syncthreads_and(int32_t predicate); /* 0 or 1 */
int32_t xcuf_syncthreads_or(int32_t predicate);  /* 0 or 1 */
int32_t xcuf_syncthreads_count(int32_t predicate);

/* A barrier for the whole grid of a cooperative launch. */
void xcuf_syncgrid(void);

/* A barrier for the cluster, and the address of the same shared data in its block `rank`. */
void xcuf_synccluster(void);
char *xcuf_map_shared(char *address, int32_t rank);

/* A barrier in 8 bytes of shared memory, at which `count` threads arrive in each phase. An arrival
 * gives a token for its phase, and a wait says whether that phase is over. */
typedef struct xcuf_phases xcuf_phases;
void xcuf_phase_init(xcuf_phases *barrier, int32_t count);
int64_t xcuf_phase_arrive(xcuf_phases *barrier);
int32_t xcuf_phase_wait(const xcuf_phases *barrier, int64_t token, int32_t may_give_up);
void xcuf_bulk_copy(void *to, const void *from, int32_t bytes);

/* cuf.matrix_load or cuf.matrix_store, and cuf.matrix_multiply. A fragment has `count` elements,
 * and a kind is the bytes of one. The whole warp calls them. */
void xcuf_matrix_move(char *fragment, char *matrix, int32_t stride, int32_t rows, int32_t columns,
                      int32_t count, int32_t kind, int32_t row_major, int32_t is_store);
void xcuf_matrix_multiply(void *d, const void *a, const void *b, const void *c, int32_t m,
                          int32_t n, int32_t k, int32_t d_kind, int32_t kind, int32_t c_kind);

/* Warp functions, as in PTX: bit n of `mask` is lane n, counted from 0. Lanes that have returned
 * or do not exist do not take part. XCUF_ACTIVE_LANES stands for the lanes that have reached the
 * same kind of function once no lane of the warp can run any further. */
enum { XCUF_ACTIVE_LANES = 0 };
enum { XCUF_SHUFFLE_INDEX, XCUF_SHUFFLE_UP, XCUF_SHUFFLE_DOWN, XCUF_SHUFFLE_XOR };

void xcuf_syncwarp(uint32_t mask);
uint32_t xcuf_activemask(void);
uint32_t xcuf_vote_ballot(uint32_t mask, int32_t predicate);
int32_t xcuf_vote_all(uint32_t mask, int32_t predicate); /* 0 or 1 */
int32_t xcuf_vote_any(uint32_t mask, int32_t predicate); /* 0 or 1 */
uint32_t xcuf_match_any(uint32_t mask, uint64_t bits);
uint32_t xcuf_match_all(uint32_t mask, uint64_t bits); /* the lanes taking part, or 0 */

/* A lane whose source is out of range, or does not take part, gets its own value. */
uint64_t xcuf_shuffle(uint32_t mask, int32_t mode, uint64_t bits, int32_t operand, int32_t width);

/* For the loop form: a warp function of all the block's `threads` at once. Each array has an
 * element for each thread. `active` is 1 for those that take part and 0 for the others, and has
 * room for a multiple of 8; NULL stands for all. The values of a shuffle have a `size` of 4 or 8
 * bytes, and if `operands` is NULL, each thread has `operand`. Operands are those of part 6. */
void xcuf_block_ballot(uint32_t *results, const int32_t *predicates, const uint8_t *active,
                       int64_t threads);
void xcuf_block_shuffle(char *results, const char *values, const uint8_t *active, int64_t threads,
                        int32_t size, int32_t mode, const int32_t *operands, int32_t operand,
                        int32_t width);

/* The same for a byte a thread that is 0 or 1, and for lanes that count from 0. `results` has room
 * for whole warps. The compiler calls these two; objects of its first release call those above. */
void xcuf_block_vote(uint32_t *results, const uint8_t *holds, const uint8_t *active,
                     int64_t threads);
void xcuf_block_exchange(char *results, const char *values, const uint8_t *active, int64_t threads,
                         int32_t size, int32_t mode, const int32_t *lanes, int32_t lane,
                         int32_t width);

/* For the loop form: a hint that these bytes will be read soon. The address may be invalid. */
void xcuf_prefetch(const char *address, int64_t bytes);

/* For the loop form: uninitialized memory of this worker, aligned to 128 bytes. It lasts until the
 * next call with the same `index`. */
char *xcuf_block_memory(int32_t index, int64_t bytes);

/* For the loop form: an atomic addition to an address with `address - first < bytes` may instead be
 * a plain one at that offset in `copy`. The kernel notes any other in the last three fields. Each
 * call for an `index`, which is below 32, may move that window. `size` is 4 or 8. */
typedef struct xcuf_window {
  uintptr_t first;
  size_t bytes;
  char *copy;
  int64_t lowest, highest;
  uint64_t misses;
} xcuf_window;
xcuf_window *xcuf_window_for(int32_t index, int32_t size, int32_t is_real);

/* The highest level of x86-64 that kernels may use: 1, 3 for AVX2, or 4 for AVX-512. */
extern int32_t xcuf_cpu_level;

/* Lets the block's other threads run. A thread that polls memory which another thread of its block
 * will write must call this in the loop. In the loop form it does nothing. */
void xcuf_yield(void);

/* These may be called from either form. Atomics need no service: they are the CPU's own. */
void xcuf_threadfence(void); /* device or system scope; block scope needs no instruction */
int64_t xcuf_clock(void);    /* nanoseconds, for clock, clock64 and globaltimer */

/* STOP and ERROR STOP, with the arguments of _FortranAStopStatement and _FortranAStopStatementText.
 * The first thread to get here waits for the other workers, then ends the program as the statement
 * does on the host. The GPU form calls __assertfail, which ends the program with status 1 when the
 * host next waits for the device. */
_Noreturn void xcuf_stop(int32_t code, bool is_error, bool quiet);
_Noreturn void xcuf_stop_text(const char *text, size_t length, bool is_error, bool quiet);

/* PRINT keeps its _FortranAio calls. Flang's runtime holds the unit's lock from the Begin call to
 * EndIoStatement, so a statement comes out whole. For the same reason no barrier, warp function
 * or xcuf_yield may run between the two: evaluate such an item before the Begin call.
 *
 * The runtime also defines, for the CPU form, every __nv_ function that the `cudadevice`
 * module binds to, with the arguments that the module declares. */

/* ---- 6. Device procedures of `cudafor` ---------------------------------------------------------
 *
 * Objects of ABI version 1 call these barriers and warp functions, which act on the active lanes.
 * Since then the compiler lowers each to those of part 5.
 *
 *   T xcuf_shfl_MODE_TYPE(T value, int32_t operand)                       the width is 32
 *   T xcuf_shfl_MODE_TYPE_width(T value, int32_t operand, int32_t width)
 *
 * MODE is idx, up, down or xor, and TYPE is i32, i64, f32 or f64. The operand of idx is a lane
 * counted from 1, so PTX's shfl.sync.idx takes operand - 1. The other operands are PTX's own.
 */
#define XCUF_SHUFFLE_TYPES(X, mode, MODE)                                                          \
  X(mode, MODE, i32, int32_t) X(mode, MODE, i64, int64_t)                                          \
  X(mode, MODE, f32, float) X(mode, MODE, f64, double)
#define XCUF_SHUFFLES(X)                                                                           \
  XCUF_SHUFFLE_TYPES(X, idx, XCUF_SHUFFLE_INDEX) XCUF_SHUFFLE_TYPES(X, up, XCUF_SHUFFLE_UP)        \
  XCUF_SHUFFLE_TYPES(X, down, XCUF_SHUFFLE_DOWN) XCUF_SHUFFLE_TYPES(X, xor, XCUF_SHUFFLE_XOR)
#define XCUF_DECLARE_SHUFFLE(mode, MODE, type, T)                                                  \
  T xcuf_shfl_##mode##_##type(T value, int32_t operand);                                           \
  T xcuf_shfl_##mode##_##type##_width(T value, int32_t operand, int32_t width);
XCUF_SHUFFLES(XCUF_DECLARE_SHUFFLE)

/* A LOGICAL(4) is passed and returned as an int32_t, and the results are 0 or 1. The module also
 * binds `activemask` to xcuf_activemask. */
int32_t xcuf_allthreads(int32_t logical);
int32_t xcuf_anythread(int32_t logical);
int32_t xcuf_ballot(int32_t predicate);
int32_t xcuf_ballot_logical(int32_t logical);

/* `call syncthreads(group)` for the groups of `cooperative_groups`. The group is not read. */
void xcuf_sync_grid_group(const void *group);      /* xcuf_syncgrid */
void xcuf_sync_thread_group(const void *group);    /* xcuf_syncthreads */
void xcuf_sync_coalesced_group(const void *group); /* xcuf_syncwarp of all lanes */

/* SUM, MAXVAL and MINVAL of a whole device array, of any rank and strides:
 *
 *   T xcuf_OP_TYPE(const xcuf_descriptor *array)        OP is sum, maxval or minval
 *
 * Only objects of version 1 call them. Later ones have kernel loops in their place. */
#define XCUF_DECLARE_REDUCTIONS(type, T)                                                           \
  T xcuf_sum_##type(const xcuf_descriptor *array);                                                 \
  T xcuf_maxval_##type(const xcuf_descriptor *array);                                              \
  T xcuf_minval_##type(const xcuf_descriptor *array);
XCUF_DECLARE_REDUCTIONS(i32, int32_t)
XCUF_DECLARE_REDUCTIONS(i64, int64_t)
XCUF_DECLARE_REDUCTIONS(f32, float)
XCUF_DECLARE_REDUCTIONS(f64, double)
float _Complex xcuf_sum_c32(const xcuf_descriptor *array);
double _Complex xcuf_sum_c64(const xcuf_descriptor *array);

_Static_assert(sizeof(xcuf_image) == 80 && sizeof(xcuf_kernel) == 48 && sizeof(xcuf_variable) == 16,
               "every field of an image's records takes 8 bytes");
_Static_assert(offsetof(xcuf_context, block) == 12 && offsetof(xcuf_context, geometry.grid) == 24 &&
                   offsetof(xcuf_context, geometry.block) == 36 &&
                   offsetof(xcuf_context, geometry.cluster) == 48 &&
                   offsetof(xcuf_context, geometry.dynamic_shared_bytes) == 60 &&
                   offsetof(xcuf_context, shared) == 64 &&
                   offsetof(xcuf_context, dynamic_shared) == 72 &&
                   offsetof(xcuf_context, scratch) == 80,
               "generated code addresses the context by these offsets");

#endif
