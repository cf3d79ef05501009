/* What HIP's calls are, told by their names, and where HIP keeps their arguments for a tracer. It
 * holds for ROCm 5.2 to 7, whose headers call that place hip_api_data_t. */
#ifndef AMD_GPU_HIP_API_H
#define AMD_GPU_HIP_API_H

#include "../protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* HIP numbers its calls from 1, and keeps a call's number from one release to the next. */
#define HIP_CALL_LIMIT 1024

/* The sizes of hip_api_data_t, which is smaller before 5.3.1. Its largest member is a copy of
 * hipDeviceProp_t. */
enum { HIP_DATA_SIZE_5_3 = 840, HIP_DATA_SIZE_6 = 1520 };

enum hip_role { HIP_IGNORED, HIP_RECORDED, HIP_ENDS_STREAM };

/* No argument lies at these offsets. */
enum { HIP_STREAM_UNKNOWN, HIP_STREAM_DEFAULT };

struct hip_call {
    uint8_t role;   /* a hip_role */
    uint8_t kind;   /* a call_kind */
    uint8_t stream; /* the offset of its stream in hip_api_data_t, or one of the two above */
    bool waits;     /* when it returns, the program knows that some work has finished */
};

struct hip_call hip_call_named(const char *name);

/* HIP's hipApiName, which gives "unknown" for a number that is not in use. */
typedef const char *hip_name_function(uint32_t id);

/* The size of hip_api_data_t in a HIP of 5.3.1 or later, or 0 if that is not known here. */
size_t hip_data_size(const char *path, hip_name_function *name_of);

/* Whether `path` is a HIP library, under its own name or the one that a Python wheel gave it. */
bool hip_is_library(const char *path);

/* Whether `path` is a tool that takes HIP's hook as soon as it is loaded. */
bool hip_is_tracer(const char *path);

#endif
