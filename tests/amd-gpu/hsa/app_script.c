/* A scene that does as script.txt says, with code objects of the test's choice:
 *
 *   load PATH          from the file
 *   load-memory PATH   from a copy in memory, which is unmapped right after
 *   unload             and prints the address of the kernel that ran last
 *   run GRID SYMBOL
 *   remove PATH
 *   kill */
#include "app_endings.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct device gpu;

static void load(const char *path, bool is_from_memory)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    EXPECT(file >= 0);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(copy != MAP_FAILED && pread(file, copy, size, 0) == (ssize_t)size);
    hsa_code_object_reader_t reader;
    CALL(is_from_memory ? hsa_code_object_reader_create_from_memory(copy, size, &reader)
                        : hsa_code_object_reader_create_from_file(file, &reader));
    CALL(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                   &gpu.executable));
    CALL(hsa_executable_load_agent_code_object(gpu.executable, gpu.agent, reader, NULL, NULL));
    CALL(hsa_executable_freeze(gpu.executable, NULL));
    CALL(hsa_code_object_reader_destroy(reader));
    EXPECT(munmap(copy, size) == 0 && close(file) == 0);
}

static void unload(void)
{
    queue_finish(&queue);
    printf("%" PRIx64 "\n", gpu.kernels[0].object);
    fflush(stdout);
    CALL(hsa_executable_destroy(gpu.executable));
}

static void run(const char *operands)
{
    char *name;
    uint32_t grid = (uint32_t)strtoul(operands, &name, 10);
    char descriptor[128];
    snprintf(descriptor, sizeof descriptor, "%s.kd", ++name);
    hsa_executable_symbol_t symbol;
    CALL(hsa_executable_get_symbol_by_name(gpu.executable, descriptor, &gpu.agent, &symbol));
    CALL(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                        &gpu.kernels[0].object));
    queue_launch(&(struct queue){queue.handle, &gpu, queue.number},
                 (struct launch){.items = grid, .is_unlisted = true});
}

static void obey(const char *verb, const char *operands)
{
    if (strcmp(verb, "load") == 0 || strcmp(verb, "load-memory") == 0)
        load(operands, strcmp(verb, "load") != 0);
    else if (strcmp(verb, "unload") == 0)
        unload();
    else if (strcmp(verb, "run") == 0)
        run(operands);
    else if (strcmp(verb, "remove") == 0)
        EXPECT(unlink(operands) == 0);
    else
        EXPECT(strcmp(verb, "kill") == 0 && raise(SIGKILL) == 0);
}

void scene_script(void)
{
    gpu = *host_gpus[0];
    FILE *script = fopen("script.txt", "re");
    EXPECT(script);
    for (char line[4200]; fgets(line, sizeof line, script);) {
        line[strcspn(line, "\n")] = '\0';
        char *operands = line + strcspn(line, " ");
        if (*operands)
            *operands++ = '\0';
        obey(line, operands);
    }
    fclose(script);
    queue_finish(&queue);
}
