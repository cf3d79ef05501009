/* The kernels of hsa_app, under the names that C++ would give them. Each is safe on a real card with
 * any grid and a buffer of 1,024 floats. With OTHER defined, the same code has other names. */
#ifdef OTHER
#define SCALE _Z5shiftPf
#else
#define SCALE _Z5scalePf
#endif

#define ITEM __builtin_amdgcn_workitem_id_x()

/* scale(float*), or shift(float*) */
kernel void SCALE(global float *data)
{
    data[ITEM] = data[ITEM] * 0.5f + 1.0f;
}

/* void blas::reverse<float, 256>(float*), with 1,024 bytes of LDS */
kernel void _ZN4blas7reverseIfLi256EEEvPT_(global float *data)
{
    volatile local float tile[256];
    tile[ITEM % 256] = data[ITEM];
    __builtin_amdgcn_s_barrier();
    data[ITEM] = tile[255 - ITEM % 256];
}

/* spill(float*), with scratch memory */
kernel void _Z5spillPf(global float *data)
{
    volatile float own[64];
    for (int i = 0; i < 64; i++)
        own[i] = data[i];
    data[ITEM] = own[ITEM % 64];
}

/* Not mangled, and with many registers of each kind */
kernel void crowded(global float *data)
{
    __asm__ volatile("" ::: "v70", "s60");
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__)
    __asm__ volatile("" ::: "a23");
#endif
    data[ITEM] = 0;
}
