/* The GPUs' descriptions and sensors, from files with values that the test has chosen. */
#include "doctor.h"

#include <stdlib.h>

#define FIRST "/sys/class/drm/renderD128/device/"
#define SECOND "/sys/class/drm/renderD129/device/"

static const char *values_of(int device)
{
    return doctor_query(test_format("select distinct name, value, unit from gpu_telemetry"
                                    " where device = %d and track = 'GPU %d' order by name",
                                    device, device));
}

static bool has_rows(const char *table)
{
    return *doctor_query(test_format("select 1 from sqlite_master where name = '%s'", table)) &&
           *doctor_query(test_format("select 1 from %s limit 1", table));
}

static void strip_sensors(void)
{
    static const char *const files[] = {"gpu_busy_percent", "mem_info_vram_used", "hwmon"};
    amd_rig_use_stand_in(AMD_ROCR_6);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        doctor_remove(test_format(FIRST "%s", files[i]));
        doctor_remove(test_format(SECOND "%s", files[i]));
    }
}

static void fit_sensors(void)
{
    strip_sensors();
    doctor_write(FIRST "gpu_busy_percent", "0\n");
    doctor_write(SECOND "gpu_busy_percent", "12\n");
}

TEST(sensors_come_in_their_units_and_absent_ones_are_absent)
{
    fit_sensors();
    doctor_write(FIRST "mem_info_vram_used", "6442450944\n");
    doctor_write(FIRST "hwmon/hwmon4/power1_average", "291500000\n");
    doctor_write(FIRST "hwmon/hwmon4/power1_input", "1000000\n");
    doctor_write(FIRST "hwmon/hwmon4/temp1_input", "-5000\n");
    doctor_write(FIRST "hwmon/hwmon4/temp2_input", "61250\n");
    doctor_write(FIRST "hwmon/hwmon4/temp3_input", "70000\n");
    doctor_write(FIRST "hwmon/hwmon4/freq1_input", "1700000000\n");
    doctor_write(FIRST "hwmon/hwmon4/freq2_input", "1600000000\n");
    doctor_write(SECOND "mem_info_vram_used", "\n");
    doctor_write(SECOND "hwmon/hwmon11/power1_average/unreadable", "");
    doctor_write(SECOND "hwmon/hwmon11/power1_input", "88000000\n");
    CHECK_LACKS(TRACE("--", "true").err, "telemetry");
    CHECK_TEXT(values_of(0), "VRAM used|6442450944.0|bytes\n"
                             "busy|0.0|%\n"
                             "edge temperature|-5.0|Celsius\n"
                             "junction temperature|61.25|Celsius\n"
                             "memory clock|1600.0|MHz\n"
                             "memory temperature|70.0|Celsius\n"
                             "power|291.5|W\n"
                             "shader clock|1700.0|MHz");
    CHECK_TEXT(values_of(1), "busy|12.0|%\npower|88.0|W");
}

/* The reader of a pipe waits for its writer, so the program knows that each value has been read.
 * While the first read waits, the collector thread must go on looking at the program. */
TEST(sensors_are_read_again_and_a_slow_one_holds_up_nothing_else)
{
    fit_sensors();
    const char *sensor = amd_rig_path(FIRST "gpu_busy_percent");
    const char *script = "\"$1\" load " WATCHED " && for value in 10 20 30; do"
                         " exec 3>\"$0\"; mkfifo \"$0.next\"; mv \"$0.next\" \"$0\";"
                         " echo $value >&3; exec 3>&-; done;"
                         " exec 3>\"$0\"; rm \"$0\"";
    doctor_remove(FIRST "gpu_busy_percent");
    SUCCEED(RUN("mkfifo", sensor));
    TRACE("--set", "collectors.amd-gpu.telemetry_interval=5ms", "--", "sh", "-c", script, sensor,
          STARTER);
    CHECK_TEXT(doctor_query("select value from gpu_telemetry where device = 0 order by time_ns"),
               "10.0\n20.0\n30.0");
}

TEST(each_gpu_is_described_by_its_product_or_else_its_architecture)
{
    fit_sensors();
    doctor_write(SECOND "product_name", "AMD Instinct MI210  \n");
    TRACE("--set", "collectors.amd-gpu.telemetry=off", "--", "true");
    CHECK_TEXT(doctor_query("select name, device, agent, architecture, pci_address, compute_units,"
                            " memory_bytes from gpu_devices order by device"),
               "gfx90a|0|1|gfx90a|0000:03:00.0|4|8589934592\n"
               "AMD Instinct MI210|1|2|gfx90a|0000:83:00.0|4|8589934592");
    CHECK(!has_rows("gpu_telemetry"));
}

TEST(gpus_are_described_even_outside_the_selection)
{
    fit_sensors();
    TRACE("--delay", "1h", "--", "true");
    CHECK_TEXT(doctor_query("select count(*) from gpu_devices"), "2");
}

TEST(gpus_of_other_jobs_are_left_alone_and_keep_their_numbers)
{
    const char *devices = "select device from gpu_devices union all"
                          " select distinct device from gpu_telemetry";
    fit_sensors();
    TRACE("--set", "env.ROCR_VISIBLE_DEVICES=1", "--", "true");
    CHECK_TEXT(doctor_query(devices), "1\n1");
    amd_rig_fail_open("/dev/dri/renderD128", EPERM);
    TRACE("--", "true");
    CHECK_TEXT(doctor_query(devices), "1\n1");
}

TEST(a_gpu_without_readable_sensors_says_why)
{
    strip_sensors();
    const char *err = TRACE("--", "true").err;
    CHECK_CONTAINS(err,
                   "GPU 0 has no telemetry: there are no sensors in /sys/class/drm/renderD128");
    CHECK_CONTAINS(err, "GPU 1 gave none either.");
    fit_sensors();
    SUCCEED(RUN("chmod", "0", amd_rig_path(SECOND "gpu_busy_percent")));
    err = TRACE("--", "true").err;
    CHECK_CONTAINS(err, "GPU 1 has no telemetry: cannot read the sensors in "
                        "/sys/class/drm/renderD129/device: permission denied");
    CHECK_LACKS(err, "GPU 0 has no");
}

TEST(a_sleeping_gpu_is_not_woken)
{
    fit_sensors();
    doctor_write(FIRST "power/runtime_status", "suspended\n");
    doctor_write(SECOND "power/runtime_status", "active\n");
    CHECK_LACKS(TRACE("--", "true").err, "telemetry");
    CHECK_TEXT(values_of(0), "");
    CHECK_TEXT(values_of(1), "busy|12.0|%");
}

TEST(the_default_preset_reads_sensors_only_once_the_runtime_has_started)
{
    fit_sensors();
    OVERVIEW("--", STARTER, "load");
    CHECK(!has_rows("gpu_devices") && !has_rows("gpu_telemetry"));
    OVERVIEW("--", STARTER, "start");
    CHECK(has_rows("gpu_devices"));
    CHECK_TEXT(values_of(1), "busy|12.0|%");
}
