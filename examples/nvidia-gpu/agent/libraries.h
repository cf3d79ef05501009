/* The functions of CUPTI and of the driver that the module calls.
 *
 * It links neither. A program such as PyTorch brings a CUPTI of its own, which must be the one that
 * is used, and a module that failed to load could not say why. */
#ifndef NVIDIA_GPU_LIBRARIES_H
#define NVIDIA_GPU_LIBRARIES_H

#include <cupti.h>
#include <cupti_pcsampling.h>

#include <stdbool.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityRegisterTimestampCallback)                                                      \
    X(cuptiActivitySetAttribute)                                                                   \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiGetCubinCrc)                                                                            \
    X(cuptiGetDeviceId)                                                                            \
    X(cuptiGetResultString)                                                                        \
    X(cuptiGetSassToSourceCorrelation)                                                             \
    X(cuptiPCSamplingDisable)                                                                      \
    X(cuptiPCSamplingEnable)                                                                       \
    X(cuptiPCSamplingGetData)                                                                      \
    X(cuptiPCSamplingGetNumStallReasons)                                                           \
    X(cuptiPCSamplingGetStallReasons)                                                              \
    X(cuptiPCSamplingSetConfigurationAttribute)                                                    \
    X(cuptiSubscribe)

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetPCIBusId)                                                                         \
    X(cuDeviceTotalMem_v2)

struct libraries {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a member's name. */
#define DECLARE(name) __typeof__(name) *name;
    CUPTI_FUNCTIONS(DECLARE)
    DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
};

extern struct libraries nvidia;

/* Fills `nvidia`, or reports why it cannot. */
bool libraries_load(void);

#endif
