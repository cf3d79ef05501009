/* A library that calls its program back while the loader's lock is held. */
extern void in_constructor(void) __attribute__((visibility("default")));

__attribute__((constructor)) static void construct(void)
{
    in_constructor();
}
