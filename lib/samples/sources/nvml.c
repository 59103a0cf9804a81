/* NVIDIA's GPUs, from the driver's management library. */
#include "base/nvml.h"

#include "base/pci.h"
#include "samples/sources/gpu.h"

/* These have the layout of NVML's structures. */
struct nvml_memory_v2 {
    unsigned version; /* the size, with the version's number in the top byte */
    unsigned long long total, reserved, free, used;
};

struct nvml_utilisation {
    unsigned gpu, memory;
};

enum { NVML_SENSOR_DIE = 0, NVML_CLOCK_SM = 1 };

struct gpu {
    struct nvml_device *device;
    const char *resource;
};

struct nvml {
    struct nvml_library library;
    VECTOR(struct gpu) gpus;

    /* An old driver may lack any of these. */
    int (*utilisation)(struct nvml_device *, struct nvml_utilisation *);
    int (*memory)(struct nvml_device *, struct nvml_memory *);
    int (*memory_v2)(struct nvml_device *, struct nvml_memory_v2 *);
    int (*milliwatts)(struct nvml_device *, unsigned *);
    int (*millijoules)(struct nvml_device *, unsigned long long *);
    int (*celsius)(struct nvml_device *, int sensor, unsigned *);
    int (*megahertz)(struct nvml_device *, int clock, unsigned *);
};

static void find_calls(struct nvml *nvml)
{
    void *handle = nvml->library.handle;

    symbol_find(handle, "nvmlDeviceGetUtilizationRates", (void *)&nvml->utilisation);
    symbol_find(handle, "nvmlDeviceGetMemoryInfo", (void *)&nvml->memory);
    symbol_find(handle, "nvmlDeviceGetMemoryInfo_v2", (void *)&nvml->memory_v2);
    symbol_find(handle, "nvmlDeviceGetPowerUsage", (void *)&nvml->milliwatts);
    symbol_find(handle, "nvmlDeviceGetTotalEnergyConsumption", (void *)&nvml->millijoules);
    symbol_find(handle, "nvmlDeviceGetTemperature", (void *)&nvml->celsius);
    symbol_find(handle, "nvmlDeviceGetClockInfo", (void *)&nvml->megahertz);
}

static bool open_nvml(void *state, struct probe *probe)
{
    struct nvml *nvml = state;

    /* The library would speak of this machine, and not of the recorded one. */
    if (probe_settings(probe)->root || nvml_start(&nvml->library))
        return false;
    find_calls(nvml);
    for (size_t i = 0; i < nvml->library.cards.len; i++) {
        const struct nvml_card *card = &nvml->library.cards.at[i];
        SCOPED struct buffer address = {0};

        put_pci(&address, card->address);
        PUSH(nvml->gpus,
             (struct gpu){card->device, probe_format(probe, "gpu@%s", buffer_string(&address))});
    }
    return nvml->gpus.len;
}

/* The first version counts what the driver reserves as used, so an idle GPU seems to hold data. */
static void read_memory(const struct nvml *nvml, struct nvml_device *device, long double *values)
{
    struct nvml_memory_v2 newer = {.version = sizeof newer | 2U << 24};
    struct nvml_memory older = {0};

    if (nvml->memory_v2 && !nvml->memory_v2(device, &newer))
        older = (struct nvml_memory){.total = newer.total, .used = newer.used};
    else if (!nvml->memory || nvml->memory(device, &older))
        return;
    values[GPU_MEMORY_USED] = (long double)older.used;
    values[GPU_MEMORY_TOTAL] = (long double)older.total;
}

static void read_gpu(const struct nvml *nvml, struct nvml_device *device, long double *values)
{
    struct nvml_utilisation busy = {0};
    unsigned long long energy = 0;
    unsigned number = 0;

    for (size_t m = 0; m < GPU_METRIC_COUNT; m++)
        values[m] = UNKNOWN;
    read_memory(nvml, device, values);
    if (nvml->utilisation && !nvml->utilisation(device, &busy))
        values[GPU_UTILISATION] = busy.gpu / 100.0L;
    if (nvml->milliwatts && !nvml->milliwatts(device, &number))
        values[GPU_POWER] = number / 1e3L;
    if (nvml->millijoules && !nvml->millijoules(device, &energy))
        values[GPU_ENERGY] = (long double)energy / 1e3L;
    if (nvml->celsius && !nvml->celsius(device, NVML_SENSOR_DIE, &number))
        values[GPU_TEMPERATURE] = (int)number;
    if (nvml->megahertz && !nvml->megahertz(device, NVML_CLOCK_SM, &number))
        values[GPU_FREQUENCY] = number * 1e6L;
}

static void read_nvml(void *state, struct probe *probe, struct sample *sample)
{
    const struct nvml *nvml = state;
    size_t series[GPU_METRIC_COUNT];
    long double values[GPU_METRIC_COUNT];

    (void)probe;
    for (enum gpu_metric m = 0; m < GPU_METRIC_COUNT; m++) {
        const struct sample_metric metric = gpu_metric(m);

        series[m] = sample_series(sample, &metric);
    }
    for (size_t i = 0; i < nvml->gpus.len; i++) {
        read_gpu(nvml, nvml->gpus.at[i].device, values);
        for (size_t m = 0; m < GPU_METRIC_COUNT; m++)
            sample_put(sample, series[m], nvml->gpus.at[i].resource, values[m]);
    }
}

static void close_nvml(void *state)
{
    struct nvml *nvml = state;

    nvml_stop(&nvml->library);
    memory_release(&nvml->gpus);
}

const struct counter_source nvml_source = {
    .name = "nvml",
    .summary = "use, memory, power, energy, temperature and clock of NVIDIA GPUs",
    .state_size = sizeof(struct nvml),
    .open = open_nvml,
    .read = read_nvml,
    .close = close_nvml,
};
