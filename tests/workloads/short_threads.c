/* short_threads COUNT: starts that many threads, one after another, each far shorter than a sample.
 */
#include <pthread.h>
#include <stdlib.h>

static void *work(void *argument)
{
    for (unsigned step = 0; step < 100000; step++)
        __asm__ volatile("" : "+r"(step));
    return argument;
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    for (long left = strtol(arguments[1], NULL, 10); left > 0; left--) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0)
            return 1;
    }
    return 0;
}
