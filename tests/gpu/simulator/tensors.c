/* The simulated GPU's bulk copies, their barriers, and its tensor cores. */
#include "machine.h"

enum { WARP = 32, WHOLE_WARP = -1 };

typedef struct phases {
  u64 expected : 11, arrived : 11, phase : 10;
  s64 bytes : 32;
} phases;

static phases *phases_at(u64 barrier) { return at(IN_shared, barrier, sizeof(phases)); }

static void advance(phases *barrier) {
  if (barrier->arrived == barrier->expected && !barrier->bytes)
    barrier->arrived = 0, barrier->phase++;
}

void phase_init(u64 barrier, u32 count) { *phases_at(barrier) = (phases){.expected = count}; }
void phase_expect(u64 barrier, u32 bytes) { phases_at(barrier)->bytes += bytes; }
int phase_is_over(u64 barrier, u64 token) { return yield(), phases_at(barrier)->phase != token; }

u64 phase_arrive(u64 address) {
  phases *barrier = phases_at(address);
  u64 token = barrier->phase;
  return barrier->arrived++, advance(barrier), token;
}

static void bulk_copy(enum space into, u64 to, enum space out_of, u64 from, u32 bytes) {
  if (bytes % 16) fail(MISALIGNED_ADDRESS, "a bulk copy of an odd size", from);
  for (u32 done = 0; done < bytes; done += 16)
    memcpy(at(into, to + done, 16), at(out_of, from + done, 16), 16);
}

void bulk_load(u64 to, u64 from, u32 bytes, u64 barrier) {
  bulk_copy(IN_shared, to, IN_global, from, bytes);
  phases_at(barrier)->bytes -= bytes;
  advance(phases_at(barrier));
}

void bulk_store(u64 to, u64 from, u32 bytes) { bulk_copy(IN_global, to, IN_shared, from, bytes); }

/* Element e of lane l is element 32 e + l of a sum by columns, and of a factor as it lay in memory.
 * That differs from the CPU's order, and a product with the wrong layouts comes out wrong. */
static int count_of(fragment part) { return part.register_count * (part.bytes == 2 ? 2 : 1); }

static void *element(fragment part, int e) {
  return part.bytes == 2 ? (char *)&part.registers[e / 2] + e % 2 * 2 : (char *)&part.registers[e];
}

void move_matrix(fragment part, u64 address, u32 stride, int is_store) {
  if (address % 32 || stride * part.bytes % 16)
    fail(MISALIGNED_ADDRESS, "a misaligned matrix", address);
  lanes_with(WHOLE_WARP, 0, 0);
  int length = part.by_rows && !part.is_sum ? part.columns : part.rows;
  for (int e = 0; e < count_of(part); e++) {
    int index = (WARP * e + own_lane()) % (part.rows * part.columns);
    u64 inner = index % length, outer = index / length;
    u64 offset = part.by_rows && part.is_sum ? inner * stride + outer : outer * stride + inner;
    void *cell = at(IN_generic, address + offset * part.bytes, part.bytes);
    memcpy(is_store ? cell : element(part, e), is_store ? element(part, e) : cell, part.bytes);
  }
  lanes_with(WHOLE_WARP, 0, 0);
}

static double value_of(fragment part, int e) {
  void *bits = element(part, e);
  return part.bytes == 2 ? *(f16 *)bits : part.bytes == 4 ? *(f32 *)bits : *(f64 *)bits;
}

static double factor_at(int which, fragment own, int row, int column) {
  int index = own.by_rows ? row * own.columns + column : column * own.rows + row;
  double value = value_of(((fragment *)value_of_lane(index % WARP))[which], index / WARP);
  return own.bytes == 4 ? AS(u32, f32, AS(f32, u32, value) >> 13 << 13) : value;
}

void multiply_matrices(fragment d, fragment a, fragment b, fragment c) {
  fragment factors[] = {a, b};
  lanes_with(WHOLE_WARP, (u64)factors, 0);
  for (int e = 0; e < count_of(d); e++) {
    int index = WARP * e + own_lane(), row = index % d.rows, column = index / d.rows;
    double sum = value_of(c, e);
    for (int k = 0; k < a.columns; k++) sum += factor_at(0, a, row, k) * factor_at(1, b, k, column);
    if (d.bytes == 2) *(f16 *)element(d, e) = sum;
    if (d.bytes == 4) *(f32 *)element(d, e) = sum;
    if (d.bytes == 8) *(f64 *)element(d, e) = sum;
  }
  lanes_with(WHOLE_WARP, 0, 0);
}
