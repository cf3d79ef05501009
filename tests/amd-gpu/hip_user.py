"""Uses HIP through ctypes, which loads it with RTLD_LOCAL.

usage: hip_user.py HIP_LIBRARY [FIRST_LIBRARY...]

It loads the other libraries first, and starts HSA if that is one of them.
"""
import ctypes
import sys

SIZE = ctypes.c_size_t(4 << 20)
HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2


def must(error: int) -> None:
    if error != 0:
        sys.exit(f"a call failed with {error}")


def main() -> None:
    for path in sys.argv[2:]:
        library = ctypes.CDLL(path)
        if "libhsa-runtime64" in path:
            must(library.hsa_init())
    hip = ctypes.CDLL(sys.argv[1])
    device = ctypes.c_void_p()
    sent = b"skop" * (SIZE.value // 4)
    back = ctypes.create_string_buffer(SIZE.value)
    must(hip.hipMalloc(ctypes.byref(device), SIZE))
    must(hip.hipMemcpy(device, sent, SIZE, HOST_TO_DEVICE))
    must(hip.hipMemcpy(back, device, SIZE, DEVICE_TO_HOST))
    must(hip.hipMemset(device, 0, SIZE))  # runs one of HIP's own kernels
    must(hip.hipDeviceSynchronize())
    must(hip.hipFree(device))
    print("intact" if back.raw == sent else "changed")


main()
