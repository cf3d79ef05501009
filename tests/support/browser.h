/* Using a page in headless Chromium. Link test_browser_rig. tests/rigs/browser/visit.js lists the
 * steps. Chromium is slow to start, so give one visit many of them.
 *
 *   BROWSE("run/report.html", DO("click nav a :: Functions"), SEE("text h1", "Functions")); */
#ifndef BROWSER_H
#define BROWSER_H

#include "process.h"

enum browser_check { BROWSER_NOTHING, BROWSER_EQUALS, BROWSER_CONTAINS, BROWSER_LACKS };

struct browser_step {
    const char *step;
    enum browser_check check; /* of what a `text` or `eval` prints */
    const char *expected;
    unsigned line;
};

#define DO(step) ((struct browser_step){step, BROWSER_NOTHING, NULL, __LINE__})
#define SEE(step, text) ((struct browser_step){step, BROWSER_EQUALS, text, __LINE__})
#define SEE_PART(step, part) ((struct browser_step){step, BROWSER_CONTAINS, part, __LINE__})
#define SEE_NO(step, part) ((struct browser_step){step, BROWSER_LACKS, part, __LINE__})

/* Ends the test if a step cannot be taken, or the page throws or asks the network for anything. */
#define BROWSE(page, ...)                                                                          \
    browser_visit(page, (const struct browser_step[]){__VA_ARGS__, {0}}, __FILE__, __LINE__)

void browser_visit(const char *page, const struct browser_step *steps, const char *file,
                   unsigned line);

#endif
