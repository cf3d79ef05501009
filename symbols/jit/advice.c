/* Runtimes are known by the names of their files alone, since nothing but a notice hangs on it. */
#include "jit/advice.h"

#include "jit/perf_map.h"

#define FIRST_PYTHON 12 /* of 3, that writes a perf map */

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static enum advice choose_for_python(const char *name)
{
    const char *bare = after(name, "lib");
    const char *minor = after(bare ? bare : name, "python3.");
    if (minor && *minor >= '0' && *minor <= '9')
        return strtol(minor, NULL, 10) < FIRST_PYTHON ? ADVICE_OLD_PYTHON : ADVICE_PYTHON;
    return after(bare ? bare : name, "python2.") ? ADVICE_OLD_PYTHON : ADVICE_NONE;
}

static enum advice choose_for_machine_code(const char *name)
{
    if (strcmp(name, "node") == 0 || after(name, "libnode.so"))
        return ADVICE_NODE;
    return strcmp(name, "libjvm.so") == 0 ? ADVICE_JAVA : ADVICE_NONE;
}

enum advice advice_choose(const struct layout *layout, bool is_for_machine_code)
{
    enum advice advice = ADVICE_NONE;
    for (size_t i = 0; layout && advice == ADVICE_NONE && i < layout->current.count; i++) {
        const char *slash = strrchr(layout->current.items[i].module->path, '/');
        if (slash)
            advice = is_for_machine_code ? choose_for_machine_code(slash + 1)
                                         : choose_for_python(slash + 1);
    }
    return advice;
}

void advice_write(enum advice advice, int32_t pid, skopa_error *notice)
{
    if (advice == ADVICE_OLD_PYTHON) {
        skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
                   "process %d is a Python older than 3.12, so its stacks lack Python's functions",
                   pid);
        skopa_advise(notice, "Python 3.12 or later gives their names. It needs no root: "
                             "micromamba create -n py312 -c conda-forge python=3.12");
    } else if (advice == ADVICE_PYTHON) {
        skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
                   "Python's perf support is off in process %d, so its stacks lack Python's "
                   "functions",
                   pid);
        skopa_advise(notice,
                     "Start it with PYTHONPERFSUPPORT=1, or with `-X perf` if it has -E or -I.\n"
                     "A program that is running already must call "
                     "sys.activate_stack_trampoline(\"perf\").");
    } else if (advice == ADVICE_NODE) {
        skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
                   "Node wrote no perf map in process %d, so its JavaScript reads [unknown]", pid);
        skopa_advise(notice, "Start it as: node --perf-basic-prof "
                             "--interpreted-frames-native-stack PROGRAM");
    } else if (advice == ADVICE_JAVA) {
        skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
                   "the JVM had written no perf map in process %d, so its methods read [unknown]",
                   pid);
        skopa_advise(notice, "Start it with -XX:+PreserveFramePointer. Once it has warmed up, "
                             "`jcmd PID Compiler.perfmap` names the samples from then on.");
    } else if (advice == ADVICE_FOREIGN_MAP) {
        skopa_fail(notice, SKOPA_ERROR_DENIED,
                   "/tmp/perf-%d.map is a link or another user's file, so its names are not used",
                   pid);
        skopa_advise(notice, "Run again: the next process gets another number.");
    } else {
        skopa_fail(notice, SKOPA_ERROR_LIMIT,
                   "/tmp/perf-%d.map needs more than %zu MiB, so its later names are not used", pid,
                   PERF_MAP_MAX_MEMORY >> 20);
        skopa_advise(notice, "Record a shorter run.");
    }
}
