/* Preloaded into a program, this makes it wait once it is loaded, and fork for each request.
 *
 * A request comes on standard input, and is a set of descriptors. See fork_server.py. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORDS = 3, STATUS, DESCRIPTORS }; /* after the three standard streams */

typedef int main_function(int, char **, char **);
static main_function *own_main;
static pid_t runs[FD_SETSIZE]; /* by the descriptor that is to get the status */

static void report_ends(int signal) {
  (void)signal;
  int status;
  for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
    for (int to = 0; to < FD_SETSIZE; to++)
      if (runs[to] == ended) runs[to] = 0, (void)!write(to, &status, sizeof status), close(to);
}

/* The file has the folder and then the arguments, each with a NUL after it. */
static int run(const int *given) {
  size_t bytes = (size_t)lseek(given[WORDS], 0, SEEK_END);
  char *text = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE, given[WORDS], 0);
  char **words = calloc(bytes + 1, sizeof *words);
  if (text == MAP_FAILED || !words || chdir(text)) return 126;
  int count = 0;
  for (char *word = text; (word += strlen(word) + 1) < text + bytes;) words[count++] = word;
  for (int stream = 0; stream < WORDS; stream++) dup2(given[stream], stream);
  return own_main(count, words, environ);
}

static int serve(int count, char **words, char **environment) {
  (void)count, (void)words, (void)environment;
  setenv("LD_PRELOAD", strchr(getenv("LD_PRELOAD"), ' ') + 1, 1);
  sigset_t children, before;
  sigemptyset(&children), sigaddset(&children, SIGCHLD);
  sigprocmask(SIG_BLOCK, &children, &before);
  signal(SIGCHLD, report_ends);
  for (;;) {
    fd_set requests;
    FD_ZERO(&requests);
    FD_SET(0, &requests);
    if (pselect(1, &requests, NULL, NULL, NULL, &before) < 0) continue;
    int given[DESCRIPTORS];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof given)];
    struct msghdr request = {.msg_iov = &(struct iovec){&(char){0}, 1}, .msg_iovlen = 1,
                             .msg_control = control, .msg_controllen = sizeof control};
    if (recvmsg(0, &request, MSG_CMSG_CLOEXEC) <= 0 || request.msg_flags & MSG_CTRUNC) _exit(0);
    memcpy(given, CMSG_DATA(CMSG_FIRSTHDR(&request)), sizeof given);
    pid_t child = given[STATUS] < FD_SETSIZE ? fork() : -1;
    if (!child) {
      signal(SIGCHLD, SIG_DFL), sigprocmask(SIG_SETMASK, &before, NULL);
      return run(given);
    }
    if (child > 0) runs[given[STATUS]] = child;
    for (int each = 0; each < DESCRIPTORS - (child > 0); each++) close(given[each]);
  }
}

int __libc_start_main(main_function *program, int count, char **words, void *init, void *fini,
                      void *loader_fini, void *stack_end) {
  own_main = program;
  __typeof__(__libc_start_main) *start = dlsym(RTLD_NEXT, "__libc_start_main");
  return start(serve, count, words, init, fini, loader_fini, stack_end);
}
