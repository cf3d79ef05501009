/* Launches one kernel, 65,536 work-items wide. */
#include <hip/hip_runtime.h>

/* So large that skopa reads the code object from within the program's file. */
__device__ float ballast[1 << 19] = {1};

namespace physics {
template <typename Real> __global__ void damp(Real *data, Real rate)
{
    Real value = data[threadIdx.x];
    data[threadIdx.x] = value * rate;
}
} // namespace physics

int main()
{
    float *data;
    if (hipMalloc(&data, 256 * sizeof *data) != hipSuccess)
        return 1;
    physics::damp<float><<<256, 256>>>(data, 0.5F);
    return hipDeviceSynchronize() != hipSuccess || hipFree(data) != hipSuccess;
}
