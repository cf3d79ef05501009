/* The recordings lie in the stage, where `boot` left them. */
#include "guest.h"

#include <stdio.h>
#include <stdlib.h>

const char *guest_next_kernel(const char *kernel)
{
    const char *next = NULL;
    if (!kernel)
        next = "6.1";
    else if (strcmp(kernel, "6.1") == 0)
        next = "6.12";
    if (next)
        fprintf(stderr, "Linux %s\n", next);
    return next;
}

static const char *find(const char *kernel, const char *name)
{
    const char *folder = test_stage(test_format("tests/arm/linux-%s", kernel));
    if (!test_exists(folder))
        test_needs("the Arm guest, which scripts/test installs on Debian 12");
    return test_format("%s/%s", folder, name);
}

static const char *read_part(const char *kernel, const char *name, const char *part)
{
    return test_read_file(test_format("%s.%s", find(kernel, name), part), NULL);
}

const char *guest_output(const char *kernel, const char *name)
{
    const struct outcome outcome = {.status =
                                        (int)guest_number(read_part(kernel, name, "status"), 0),
                                    .out = read_part(kernel, name, "out"),
                                    .err = read_part(kernel, name, "err")};
    return SUCCEED(outcome).out;
}

struct recording guest_recording(const char *kernel, const char *name)
{
    const char *exported = test_format("%s-%s", kernel, name);
    const struct recording recording = {.folder = find(kernel, name),
                                        .database = test_format("%s/profile.sqlite", exported),
                                        .out = guest_output(kernel, name),
                                        .err = read_part(kernel, name, "err")};
    SUCCEED(SKOPA("export", recording.folder, "-e", "sqlite", "-o", exported));
    return recording;
}

double guest_number(const char *output, int index)
{
    char *rest;
    double number = strtod(output, &rest);
    REQUIRE(rest != output);
    return index == 0 ? number : guest_number(rest, index - 1);
}
