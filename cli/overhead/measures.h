/* What is measured of each run. A value is a double, and NaN when it is missing. */
#ifndef OVERHEAD_MEASURES_H
#define OVERHEAD_MEASURES_H

/* Each with its column in the database, which is also its name in CSV and JSON, and its unit. */
#define MEASURES(X)                                                                                \
    X(WALL, "wall_ns", "ns")                                                                       \
    X(PROGRAM_WALL, "program_wall_ns", "ns")                                                       \
    X(CPU, "cpu_ns", "ns")                                                                         \
    X(PROGRAM_CPU, "program_cpu_ns", "ns")                                                         \
    X(PROFILER_CPU, "profiler_cpu_ns", "ns")                                                       \
    X(PEAK, "peak_bytes", "bytes")                                                                 \
    X(PROGRAM_PEAK, "program_peak_bytes", "bytes")                                                 \
    X(PROFILER_PEAK, "profiler_peak_bytes", "bytes")                                               \
    X(AFTER_WALL, "after_wall_ns", "ns")                                                           \
    X(AFTER_CPU, "after_cpu_ns", "ns")                                                             \
    X(AFTER_PEAK, "after_peak_bytes", "bytes")                                                     \
    X(OUTPUT, "output_bytes", "bytes")                                                             \
    X(SAMPLES, "samples", "count")                                                                 \
    X(LOST, "lost", "count")

#define MEASURE_ENUMERATOR(id, name, unit) MEASURE_##id,
enum { MEASURES(MEASURE_ENUMERATOR) MEASURE_COUNT };

#define MEASURE_COLUMN(id, name, unit) ", " name
/* For SQL, with a comma before each. */
#define MEASURE_COLUMNS MEASURES(MEASURE_COLUMN)

#endif
