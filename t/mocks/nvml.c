/* Stands in for libnvidia-ml.so.1. It fills structures by byte offset, as NVIDIA's header lays them
 * out, so that it shares no mistake with the source's declarations.
 * GPU 0 answers everything, 1 is denied, 2 supports little, and 3 is lost after its first sample.
 * Built with OLD_DRIVER, it lacks the newer calls. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID = 2, UNSUPPORTED = 3, DENIED = 4, NO_DRIVER = 9, LOST = 15, WRONG_VERSION = 25 };

static struct gpu {
    uint32_t domain, bus, slot;
    int status;
} gpus[] = {{0, 0x3B, 0}, {0, 0x5E, 0}, {0x35, 0xAF, 0x1C, UNSUPPORTED}, {0x10000, 1, 0}};

static void put32(char *record, size_t offset, uint32_t value)
{
    memcpy(record + offset, &value, sizeof value);
}

static void put64(char *record, size_t offset, uint64_t value)
{
    memcpy(record + offset, &value, sizeof value);
}

static void note(const char *call)
{
    FILE *log = fopen("nvml.log", "a");

    if (!log)
        abort();
    (void)fprintf(log, "%s\n", call);
    (void)fclose(log);
}

int nvmlInit_v2(void)
{
    note("init");
    return getenv("MOCK_NO_DRIVER") ? NO_DRIVER : 0;
}

int nvmlShutdown(void)
{
    note("shutdown");
    return 0;
}

int nvmlDeviceGetCount_v2(uint32_t *count)
{
    *count = sizeof gpus / sizeof *gpus;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(uint32_t index, struct gpu **gpu)
{
    *gpu = &gpus[index];
    return index == 1 ? DENIED : 0;
}

int nvmlDeviceGetPciInfo_v3(const struct gpu *gpu, char *info)
{
    memset(info, 0, 68);
    put32(info, 16, gpu->domain);
    put32(info, 20, gpu->bus);
    put32(info, 24, gpu->slot);
    (void)snprintf(info + 36, 32, "%08X:%02X:%02X.0", gpu->domain, gpu->bus, gpu->slot);
    return 0;
}

int nvmlDeviceGetMemoryInfo(const struct gpu *gpu, char *memory)
{
    put64(memory, 0, 85899345920);
    put64(memory, 8, 80399345920);
    put64(memory, 16, 5500000000);
    return gpu->status == LOST ? LOST : 0;
}

int nvmlDeviceGetUtilizationRates(const struct gpu *gpu, char *rates)
{
    put32(rates, 0, 97);
    put32(rates, 4, 41);
    return gpu->status;
}

int nvmlDeviceGetPowerUsage(const struct gpu *gpu, uint32_t *milliwatts)
{
    *milliwatts = 312457;
    return gpu->status;
}

int nvmlDeviceGetTemperature(const struct gpu *gpu, int sensor, uint32_t *celsius)
{
    *celsius = 64;
    return sensor ? INVALID : gpu->status;
}

/* A sample's last call. */
int nvmlDeviceGetClockInfo(struct gpu *gpu, int clock, uint32_t *megahertz)
{
    const int status = gpu->status;

    *megahertz = clock == 1 ? 1410 : 1;
    if (gpu == &gpus[3])
        gpu->status = LOST;
    return status;
}

#ifndef OLD_DRIVER
int nvmlDeviceGetMemoryInfo_v2(const struct gpu *gpu, char *memory)
{
    uint32_t version;

    memcpy(&version, memory, sizeof version);
    put64(memory, 8, 85899345920);
    put64(memory, 16, 500000000);
    put64(memory, 24, 80399345920);
    put64(memory, 32, 5000000000);
    return version == 0x02000028 ? gpu->status : WRONG_VERSION;
}

int nvmlDeviceGetTotalEnergyConsumption(const struct gpu *gpu, uint64_t *millijoules)
{
    *millijoules = 9007199254740993;
    return gpu->status;
}
#endif
