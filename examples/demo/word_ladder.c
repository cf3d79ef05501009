/* A small program to profile. Two threads search a list of made-up words for neighbours, which
 * differ in one letter: one compares every pair, the other sorts the list and looks candidates up.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORDS 20000
#define LETTERS 5
#define ROUNDS 3

struct word {
    char letters[LETTERS + 1];
};

struct search {
    const char *name;
    long (*count)(void);
    long neighbours;
};

static struct word words[WORDS];

static void make_words(void)
{
    /* Each choice of letters is taken with one chance in 16, so no word comes twice. */
    uint64_t random = 1;
    for (uint64_t i = 0, number = 0; i < WORDS; number++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        if (random >> 60 != 0)
            continue;
        for (uint64_t at = 0, rest = number; at < LETTERS; at++, rest /= 26)
            words[i].letters[at] = (char)('a' + rest % 26);
        i++;
    }
}

static bool are_neighbours(const struct word *first, const struct word *second)
{
    int differences = 0;
    for (int at = 0; at < LETTERS; at++)
        differences += first->letters[at] != second->letters[at];
    return differences == 1;
}

static long count_by_comparing(void)
{
    long count = 0;
    for (int i = 0; i < WORDS; i++) {
        for (int j = 0; j < i; j++)
            count += are_neighbours(&words[i], &words[j]);
    }
    return count;
}

static int compare_words(const void *first, const void *second)
{
    return strcmp(first, second);
}

static long count_later_neighbours(struct word word, const struct word *sorted)
{
    long count = 0;
    for (int at = 0; at < LETTERS; at++) {
        struct word candidate = word;
        while (candidate.letters[at]++ < 'z')
            count += bsearch(&candidate, sorted, WORDS, sizeof word, compare_words) != NULL;
    }
    return count;
}

static long count_by_looking_up(void)
{
    static struct word sorted[WORDS];
    memcpy(sorted, words, sizeof words);
    qsort(sorted, WORDS, sizeof sorted[0], compare_words);
    long count = 0;
    for (int i = 0; i < WORDS; i++)
        count += count_later_neighbours(words[i], sorted);
    return count;
}

static void *run_search(void *argument)
{
    struct search *search = argument;
    pthread_setname_np(pthread_self(), search->name);
    for (int round = 0; round < ROUNDS; round++)
        search->neighbours = search->count();
    return NULL;
}

int main(void)
{
    struct search searches[] = {{"comparing", count_by_comparing, 0},
                                {"looking up", count_by_looking_up, 0}};
    pthread_t threads[2];
    make_words();
    for (int i = 0; i < 2; i++) {
        if (pthread_create(&threads[i], NULL, run_search, &searches[i]) != 0)
            return EXIT_FAILURE;
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        printf("%s found %ld pairs of neighbours\n", searches[i].name, searches[i].neighbours);
    }
    return searches[0].neighbours == searches[1].neighbours ? EXIT_SUCCESS : EXIT_FAILURE;
}
