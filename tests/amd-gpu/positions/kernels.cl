/* Kernels for planted samples. With OTHER they compute something else, and with LARGE their code
 * object has 2 MiB. */
#define ITEM __builtin_amdgcn_workitem_id_x()

#ifdef LARGE
constant float ballast[1 << 19] = {1};
#endif

static float square(float value)
{
#ifdef OTHER
    return value + value;
#else
    return value * value;
#endif
}

static float cube(float value)
{
    return square(value) * value;
}

static __attribute__((noinline)) float halve(float value)
{
    return value * 0.5f;
}

kernel void _Z5powerPf(global float *data)
{
    float value = data[ITEM];
    data[ITEM] = cube(value);
}

kernel void series(global float *data)
{
    float sum = 0;
    for (int i = 0; i < (int)data[0]; i++)
        sum += data[i];
    data[ITEM] = sum;
}

kernel void caller(global float *data)
{
    data[ITEM] = halve(data[ITEM]);
}
