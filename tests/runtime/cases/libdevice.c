/* The CPU's libdevice functions, at the edges where C's own operations differ. */
#include <math.h>

#include "harness.h"

float __nv_fadd_ru(float, float), __nv_fadd_rd(float, float), __nv_ll2float_rz(int64_t);
float __nv_double2float_ru(double), __nv_saturatef(float);
double __nv_drcp_ru(double), __nv_drcp_rd(double), __nv_sinpi(double), __nv_cospi(double);
int32_t __nv_float2int_rn(float), __nv_mul24(uint32_t, uint32_t), __nv_clz(uint32_t);
uint32_t __nv_brev(uint32_t), __nv_float2uint_rd(float), __nv_sad(int32_t, int32_t, uint32_t);
int64_t __nv_double2ll_rz(double), __nv_mul64hi(int64_t, int64_t);

CASE(rounding_modes_apply_to_one_operation) {
  CHECK(__nv_fadd_ru(1, 1e-20f) == nextafterf(1, 2) && __nv_fadd_rd(1, 1e-20f) == 1);
  CHECK(__nv_drcp_ru(3) == nextafter(__nv_drcp_rd(3), 1));
  CHECK(__nv_ll2float_rz((1 << 25) - 1) == (1 << 25) - 2);
  CHECK(__nv_double2float_ru(1 + 1e-12) == nextafterf(1, 2));
  volatile float tiny = 1e-20f;
  CHECK(1 + tiny == 1);
}

CASE(conversions_saturate_and_half_turns_are_exact) {
  CHECK(__nv_float2int_rn(2.5f) == 2 && __nv_float2int_rn(1e20f) == INT32_MAX);
  CHECK(__nv_float2uint_rd(-3) == 0 && __nv_double2ll_rz(1e19) == INT64_MAX);
  CHECK(__nv_saturatef(NAN) == 0 && __nv_saturatef(7) == 1);
  CHECK(__nv_sinpi(1e6) == 0 && __nv_cospi(-2.5) == 0 && __nv_sinpi(-0.5) == -1);
  for (double x = -3; x < 3; x += 0.1) {
    CHECK(fabs(__nv_sinpi(x) - sin(M_PI * x)) < 1e-14);
    CHECK(fabs(__nv_cospi(x) - cos(M_PI * x)) < 1e-14);
  }
}

CASE(integer_functions_work_on_bits) {
  CHECK(__nv_brev(0x80000006) == 0x60000001 && __nv_clz(0) == 32);
  CHECK(__nv_mul24(0x7fffffff, 5) == -5 && __nv_sad(-3, 4, 10) == 17);
  EQUAL(__nv_mul64hi(INT64_MIN, 6), -3);
}
