/* Routines of nvfortran's "3F" library that Flang's runtime lacks. Programs call them without an
 * interface, and may well have their own of the same name, so all are weak. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#define WEAK __attribute__((weak))

int32_t iargc_(void);

static double seconds_of(struct timeval time) { return (double)time.tv_sec + 1e-6 * time.tv_usec; }

/* The user's and the system's time since the last call. */
WEAK float dtime_(float parts[2]) {
  static double before[2];
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  double now[2] = {seconds_of(usage.ru_utime), seconds_of(usage.ru_stime)};
  for (int i = 0; i < 2; i++) parts[i] = (float)(now[i] - before[i]), before[i] = now[i];
  return parts[0] + parts[1];
}

/* The processor's time since the first call. */
WEAK double timef_(void) {
  static clock_t first;
  if (!first) first = clock();
  return (double)(clock() - first) / CLOCKS_PER_SEC;
}

/* The seconds that have passed since the first call. */
WEAK double dclock_(void) {
  static double first;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  double seconds = (double)now.tv_sec + 1e-9 * now.tv_nsec;
  if (!first) first = seconds;
  return seconds - first;
}

static struct tm local_time(void) {
  struct tm now;
  localtime_r(&(time_t){time(NULL)}, &now);
  return now;
}

WEAK void itime_(int32_t parts[3]) {
  struct tm now = local_time();
  parts[0] = now.tm_hour, parts[1] = now.tm_min, parts[2] = now.tm_sec;
}

WEAK void idate_(int32_t *month, int32_t *day, int32_t *year) {
  struct tm now = local_time();
  *month = now.tm_mon + 1, *day = now.tm_mday, *year = now.tm_year % 100;
}

/* As 31-Dec-99. */
WEAK void date_(char *text, size_t length) {
  struct tm now = local_time();
  char date[32];
  size_t used = strftime(date, sizeof date, "%d-%b-%y", &now);
  for (size_t i = 0; i < length; i++) text[i] = i < used ? date[i] : ' ';
}

/* VAX Fortran's generator. */
WEAK float ran_(uint32_t *seed) {
  *seed = 69069 * *seed + 1;
  return (float)(*seed >> 8) / (1 << 24);
}

/* A flag other than 0 starts the sequence anew. */
WEAK double drand_(const int32_t *flag) {
  if (*flag) srand48(*flag);
  return drand48();
}

WEAK double drandm_(const int32_t *flag) { return drand_(flag); }

/* These results are wide enough for -i8. */
WEAK int64_t nargs_(void) { return iargc_() + 1; }
WEAK int64_t isnanf_(const float *x) { return isnan(*x) != 0; }
WEAK int64_t isnand_(const double *x) { return isnan(*x) != 0; }
WEAK int64_t isinff_(const float *x) { return isinf(*x) != 0; }
WEAK int64_t isinfd_(const double *x) { return isinf(*x) != 0; }
