/* Runs the rig's visitor. */
#include "browser.h"

#include <stdlib.h>
#include <string.h>

#define END_OF_ANSWER "\f\n"

void browser_visit(const char *page, const struct browser_step *steps, const char *file,
                   unsigned line)
{
    process_needs("node");
    process_needs("chromium");
    size_t count = 0;
    while (steps[count].step)
        count++;
    const char **arguments = test_keep(calloc(count + 4, sizeof *arguments));
    arguments[0] = "node";
    arguments[1] = test_stage("tests/rigs/browser/visit.js");
    arguments[2] = page;
    for (size_t i = 0; i < count; i++)
        arguments[3 + i] = steps[i].step;

    const char *output = process_require_success(process_run(arguments), file, line).out;
    for (const struct browser_step *step = steps; step->step; step++) {
        if (strncmp(step->step, "text ", 5) != 0 && strncmp(step->step, "eval ", 5) != 0) {
            REQUIRE(step->check == BROWSER_NOTHING);
            continue;
        }
        const char *end = strstr(output, END_OF_ANSWER);
        REQUIRE(end);
        const char *answer = test_format("%.*s", (int)(end - output), output);
        if (step->check == BROWSER_EQUALS)
            test_check_text(answer, step->expected, step->step, file, step->line);
        else if (step->check != BROWSER_NOTHING)
            test_check_part(answer, step->expected, step->check == BROWSER_CONTAINS, step->step,
                            file, step->line);
        output = end + strlen(END_OF_ANSWER);
    }
}
