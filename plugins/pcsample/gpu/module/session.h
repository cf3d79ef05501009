/* The sampling of one GPU. The caller keeps calls for one session apart. */
#ifndef PCSAMPLE_GPU_SESSION_H
#define PCSAMPLE_GPU_SESSION_H

#include "halves.h"
#include "module.h"

struct session {
    struct session *next;
    uint64_t device;
    struct gpu_status status; /* unless its outcome is GPU_SAMPLING, the rest is not used */
    uint64_t handle;

    /* The runtime delivers one lot of samples at a time. */
    enum wave_format format;
    unsigned char *records;
    uint64_t last_delivery;
    struct halves halves;
};

/* [`started`] Looks for the runtime's functions. */
void session_connect(void);

/* All but the outcome, for the GPU of `queue`. */
struct gpu_status session_describe(const skopa_gpu_queue *queue);

/* Starts it if it can, and tells the collector how that went. NULL when out of memory. */
struct session *session_open(const skopa_gpu_queue *queue);

/* When these return, the samples taken so far have been sent. */
void session_flush(struct session *session);
void session_close(struct session *session);

#endif
