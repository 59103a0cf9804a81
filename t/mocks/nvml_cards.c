/* Stands in for libnvidia-ml.so.1, with the cards that the file nvml.txt describes:
 *   card BUS STATUS MIG_MODE       STATUS is what asking for its handle gives
 *   slice GI CI PROFILE GIB        of the card above; a GI of -1 leaves an index empty
 *   link ACTIVE VERSION PEER_BUS   of the card above
 * MOCK_INIT is what starting it gives. Structures are filled by byte offset. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID = 2, UNSUPPORTED = 3, NOT_FOUND = 6, SLICES = 7, LINKS = 18 };

static struct device {
    unsigned bus, mig, gib, slice_count, link_count;
    int status, gi, ci;
    char profile[32];
    struct {
        unsigned active, version, peer;
    } links[LINKS];
} cards[8], slices[8][SLICES];

static unsigned card_count;

static long number(int base)
{
    return strtol(strtok(NULL, " \n"), NULL, base);
}

static void read_line(char *line)
{
    const char *kind = strtok(line, " ");

    if (!strcmp(kind, "card")) {
        struct device *card = &cards[card_count++];

        card->bus = (unsigned)number(16);
        card->status = (int)number(10);
        card->mig = (unsigned)number(10);
        card->gib = 40;
        return;
    }
    struct device *card = &cards[card_count - 1];

    if (!strcmp(kind, "slice")) {
        struct device *slice = &slices[card_count - 1][card->slice_count++];

        slice->bus = card->bus;
        slice->gi = (int)number(10);
        slice->ci = (int)number(10);
        (void)snprintf(slice->profile, sizeof slice->profile, " MIG %s", strtok(NULL, " "));
        slice->gib = (unsigned)number(10);
        return;
    }
    card->links[card->link_count].active = (unsigned)number(10);
    card->links[card->link_count].version = (unsigned)number(10);
    card->links[card->link_count++].peer = (unsigned)number(16);
}

int nvmlInit_v2(void)
{
    FILE *file = fopen("nvml.txt", "r");
    const char *status = getenv("MOCK_INIT");
    char line[100];

    if (!file)
        abort();
    card_count = 0;
    memset(cards, 0, sizeof cards);
    while (fgets(line, sizeof line, file))
        read_line(line);
    (void)fclose(file);
    return status ? (int)strtol(status, NULL, 10) : 0;
}

int nvmlShutdown(void)
{
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = card_count;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct device **card)
{
    *card = &cards[index];
    return cards[index].status;
}

static int put_bus(char *info, uint32_t bus)
{
    memset(info, 0, 68);
    memcpy(info + 20, &bus, sizeof bus);
    return 0;
}

int nvmlDeviceGetPciInfo_v3(const struct device *card, char *info)
{
    return put_bus(info, card->bus);
}

int nvmlDeviceGetName(const struct device *device, char *name, unsigned size)
{
    (void)snprintf(name, size, "NVIDIA A100%s", device->profile);
    return 0;
}

int nvmlDeviceGetUUID(const struct device *device, char *uuid, unsigned size)
{
    if (device->profile[0])
        (void)snprintf(uuid, size, "MIG-%02x-%d-%d", device->bus, device->gi, device->ci);
    else
        (void)snprintf(uuid, size, "GPU-%02x", device->bus);
    return 0;
}

int nvmlDeviceGetMemoryInfo(const struct device *device, uint64_t *memory)
{
    memory[0] = memory[1] = (uint64_t)device->gib << 30;
    memory[2] = 0;
    return 0;
}

int nvmlDeviceGetMigMode(const struct device *card, unsigned *current, unsigned *pending)
{
    *current = card->mig;
    *pending = !card->mig;
    return 0;
}

int nvmlDeviceGetMaxMigDeviceCount(const struct device *card, unsigned *count)
{
    *count = card->mig ? SLICES : 0;
    return 0;
}

int nvmlDeviceGetMigDeviceHandleByIndex(const struct device *card, unsigned index,
                                        struct device **slice)
{
    *slice = &slices[card - cards][index];
    return index < card->slice_count && (*slice)->gi >= 0 ? 0 : NOT_FOUND;
}

int nvmlDeviceGetGpuInstanceId(const struct device *slice, unsigned *id)
{
    *id = (unsigned)slice->gi;
    return slice->profile[0] ? 0 : UNSUPPORTED;
}

int nvmlDeviceGetComputeInstanceId(const struct device *slice, unsigned *id)
{
    *id = (unsigned)slice->ci;
    return slice->profile[0] ? 0 : UNSUPPORTED;
}

int nvmlDeviceGetNvLinkState(const struct device *card, unsigned link, unsigned *active)
{
    if (link >= card->link_count)
        return link < LINKS ? UNSUPPORTED : INVALID;
    *active = card->links[link].active;
    return 0;
}

int nvmlDeviceGetNvLinkVersion(const struct device *card, unsigned link, unsigned *version)
{
    *version = card->links[link].version;
    return 0;
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(const struct device *card, unsigned link, char *info)
{
    return put_bus(info, card->links[link].peer);
}
