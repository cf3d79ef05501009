/* A thread of its own describes the GPUs and reads their sensors, since a read can wait for the
 * GPU. Between `start` and the join, the stream and the devices are that thread's alone. */
#include "telemetry.h"

#include "devices.h"
#include "sensors.h"
#include "visibility.h"

#include <skopa/util/buffer.h>
#include <skopa/util/clock.h>
#include <skopa/util/gpu_writer.h>

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define FLUSH_INTERVAL (SKOPA_SECOND / 10)

struct device {
    const struct gpu *gpu;
    struct sensors sensors;
    skopa_track_id track;
    bool has_value;
};

struct telemetry {
    const skopa_host *host;
    uint64_t interval;
    skopa_schema_id device_schema;
    skopa_schema_id value_schema;
    skopa_stream *stream;
    struct topology usable;
    struct device *devices; /* one for each of `usable` */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool must_end; /* under the lock */
    bool was_started;
    bool is_running;
};

struct telemetry *telemetry_create(const skopa_host *host, uint64_t interval, skopa_error *error)
{
    struct telemetry *telemetry = calloc(1, sizeof *telemetry);
    if (!telemetry) {
        skopa_fail_memory(error);
        return NULL;
    }
    telemetry->host = host;
    telemetry->interval = interval;
    pthread_condattr_t attributes;
    (void)pthread_condattr_init(&attributes);
    (void)pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    (void)pthread_cond_init(&telemetry->woken, &attributes);
    (void)pthread_condattr_destroy(&attributes);
    (void)pthread_mutex_init(&telemetry->lock, NULL);
    return telemetry;
}

void telemetry_destroy(struct telemetry *telemetry)
{
    if (!telemetry)
        return;
    (void)pthread_cond_destroy(&telemetry->woken);
    (void)pthread_mutex_destroy(&telemetry->lock);
    topology_free(&telemetry->usable);
    free(telemetry->devices);
    free(telemetry);
}

static void describe(struct telemetry *telemetry, struct device *device)
{
    skopa_stream *stream = telemetry->stream;
    const struct gpu *gpu = device->gpu;
    char product[128];
    char address[32];
    bool has_product = sensors_read_product(&device->sensors, product, sizeof product);
    (void)snprintf(address, sizeof address, "%04x:%02x:%02x.%x", gpu->domain, gpu->location >> 8,
                   gpu->location >> 3 & 0x1f, gpu->location & 7);
    skopa_string_id architecture = skopa_stream_text(stream, gpu->architecture);
    skopa_string_id name = has_product ? skopa_stream_text(stream, product) : architecture;
    skopa_string_id place = skopa_stream_text(stream, address);
    skopa_value *values = stream->add(stream, telemetry->device_schema, device->track,
                                      telemetry->host->now(telemetry->host));
    if (!values)
        return;
    values[SKOPA_DEVICE_NAME].u = name;
    values[SKOPA_DEVICE_NUMBER].u = gpu->number;
    values[SKOPA_DEVICE_AGENT].u = gpu->node;
    values[SKOPA_DEVICE_ARCHITECTURE].u = architecture;
    values[SKOPA_DEVICE_ADDRESS].u = place;
    values[SKOPA_DEVICE_COMPUTE_UNITS].u = skopa_unless_zero(gpu->compute_units);
    values[SKOPA_DEVICE_MEMORY].u = skopa_unless_zero(gpu->memory_bytes);
}

static void read_sensors(struct telemetry *telemetry, struct device *device)
{
    skopa_stream *stream = telemetry->stream;
    if (sensors_are_asleep(&device->sensors))
        return;
    for (const struct sensor *sensor = sensor_table; sensor < sensor_table + SENSOR_COUNT;
         sensor++) {
        double value;
        if (!sensors_read(&device->sensors, sensor, &value))
            continue;
        device->has_value = true;
        skopa_string_id name = skopa_stream_text(stream, sensor->name);
        skopa_string_id unit = skopa_stream_text(stream, sensor->unit);
        skopa_value *values = stream->add(stream, telemetry->value_schema, device->track,
                                          telemetry->host->now(telemetry->host));
        if (!values)
            continue;
        values[SKOPA_TELEMETRY_NAME].u = name;
        values[SKOPA_TELEMETRY_VALUE].real = value;
        values[SKOPA_TELEMETRY_UNIT].u = unit;
        values[SKOPA_TELEMETRY_DEVICE].u = device->gpu->number;
    }
}

static uint64_t monotonic_now(void)
{
    return skopa_clock_read(CLOCK_MONOTONIC);
}

/* False when it is time to end. */
static bool sleep_until(struct telemetry *telemetry, uint64_t time)
{
    const struct timespec deadline = {(time_t)(time / SKOPA_SECOND), (long)(time % SKOPA_SECOND)};
    (void)pthread_mutex_lock(&telemetry->lock);
    while (!telemetry->must_end &&
           pthread_cond_timedwait(&telemetry->woken, &telemetry->lock, &deadline) == 0)
        continue;
    bool goes_on = !telemetry->must_end;
    (void)pthread_mutex_unlock(&telemetry->lock);
    return goes_on;
}

/* A round that overruns the interval is followed by a whole one of rest. */
static void read_until_told(struct telemetry *telemetry)
{
    uint64_t due = monotonic_now();
    uint64_t flushed = 0;
    do {
        for (size_t i = 0; i < telemetry->usable.count; i++)
            read_sensors(telemetry, &telemetry->devices[i]);
        uint64_t now = monotonic_now();
        due = (due + telemetry->interval > now ? due : now) + telemetry->interval;
        if (due - flushed >= FLUSH_INTERVAL) {
            telemetry->stream->flush(telemetry->stream);
            flushed = now;
        }
    } while (sleep_until(telemetry, due));
}

static void *run(void *self)
{
    struct telemetry *telemetry = self;
    for (size_t i = 0; i < telemetry->usable.count; i++) {
        struct device *device = &telemetry->devices[i];
        device->gpu = &telemetry->usable.gpus[i];
        device->track = skopa_gpu_track(telemetry->stream, device->gpu->number);
        sensors_find(&device->sensors, device->gpu);
        describe(telemetry, device);
    }
    if (telemetry->interval)
        read_until_told(telemetry);
    telemetry->stream->flush(telemetry->stream);
    return NULL;
}

static bool begin(struct telemetry *telemetry, skopa_error *error)
{
    const skopa_host *host = telemetry->host;
    if (devices_find(&telemetry->usable, error) == SKOPA_UNAVAILABLE)
        return false;
    visibility_filter(host->variable(host, visibility_names[VISIBLE_ROCR]), &telemetry->usable);
    telemetry->devices = calloc(telemetry->usable.count + 1, sizeof *telemetry->devices);
    if (!telemetry->devices)
        return skopa_fail_memory(error);
    const skopa_stream_info info = {
        .size = sizeof info, .flags = SKOPA_STREAM_OWN_THREAD, .subject = SKOPA_SUBJECT_SENSORS};
    if (!(telemetry->device_schema =
              host->define_schema(host, skopa_schema_gpu_devices(), error)) ||
        (telemetry->interval && !(telemetry->value_schema = host->define_schema(
                                      host, skopa_schema_gpu_telemetry(), error))) ||
        !(telemetry->stream = host->open_stream(host, &info, error)))
        return false;
    int failure = pthread_create(&telemetry->thread, NULL, run, telemetry);
    return !failure ||
           skopa_fail_errno(error, failure, "cannot start a thread to read the sensors");
}

void telemetry_start(struct telemetry *telemetry)
{
    skopa_error error;
    if (telemetry->was_started)
        return;
    telemetry->was_started = true;
    telemetry->is_running = begin(telemetry, &error);
    if (!telemetry->is_running)
        telemetry->host->notice(telemetry->host, &error);
}

/* One notice serves for all, and a GPU that only slept needs none. */
static void report_silent_gpus(const struct telemetry *telemetry)
{
    skopa_error notice = {0};
    skopa_buffer others = {0};
    for (size_t i = 0; i < telemetry->usable.count; i++) {
        const struct device *device = &telemetry->devices[i];
        if (device->has_value || (device->sensors.was_asleep && !device->sensors.failure))
            continue;
        if (*notice.what)
            skopa_buffer_printf(&others, "%s%u", others.size ? ", " : "", device->gpu->number);
        else
            sensors_explain(&device->sensors, device->gpu, &notice);
    }
    if (others.size > 0)
        skopa_advise(&notice, "GPU %s gave none either.", skopa_buffer_text(&others));
    skopa_advise(&notice, "To do without: --set collectors.amd-gpu.telemetry=off");
    if (*notice.what)
        telemetry->host->notice(telemetry->host, &notice);
    skopa_buffer_free(&others);
}

void telemetry_stop(struct telemetry *telemetry)
{
    if (!telemetry->is_running)
        return;
    (void)pthread_mutex_lock(&telemetry->lock);
    telemetry->must_end = true;
    (void)pthread_cond_signal(&telemetry->woken);
    (void)pthread_mutex_unlock(&telemetry->lock);
    (void)pthread_join(telemetry->thread, NULL);
    telemetry->is_running = false;
    if (telemetry->interval)
        report_silent_gpus(telemetry);
}
