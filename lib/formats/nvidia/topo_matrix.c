/* The matrix of nvidia-smi topo -m. It is read by words, since pasting turns its tabs into spaces.
 */
#include "base/limits.h"
#include "formats/nvidia/wiring.h"
#include "sets/model/links.h"

enum { TELLING_LINES = 10, TELLING_BYTES = 65536, MOST_LINKS = 1000 };

/* The columns that follow the devices', and the attributes that keep them. */
enum { CPU_AFFINITY, NUMA_AFFINITY, GPU_NUMA, AFFINITIES };

static const char *const affinity_keys[AFFINITIES] = {"cpu_affinity", "numa_affinity", "gpu_numa"};

struct device {
    struct text label, rdma;
    const struct text *cells;
    const struct idset *affinities[AFFINITIES];
    bool is_gpu;
    uint32_t id;
    uint32_t home, index; /* in the draft */
};

struct matrix {
    VECTOR(struct device) devices; /* first, so that SCOPED frees it */
    struct store *store;
    struct text text, rest;
    size_t affinity_count;
};

static size_t offset_of(const struct matrix *matrix, struct text part)
{
    return (size_t)(part.at - matrix->text.at);
}

/* The length of a terminal's code for underlining or colour, of which pasting may drop the escape
 * character or spell it out. 0 if the string starts with none. */
static size_t code_length(const char *string)
{
    size_t at = string[0] == '\033';

    if (string[0] == '^' && string[1] == '[')
        at = 2;
    if (string[at] != '[')
        return 0;
    at += 1 + strspn(string + at + 1, "0123456789;");
    return is_one_of(string[at], "mK") ? at + 1 : 0;
}

/* A copy with spaces for such codes, and for the no-break spaces of a web page. Offsets stay as
 * they are. */
static struct text without_codes(struct arena *arena, struct text text)
{
    char *copy = arena_copy(arena, text.at, text.len);

    for (size_t i = 0; i < text.len; i++) {
        if (copy[i] == '\xc2' && copy[i + 1] == '\xa0')
            memset(copy + i, ' ', 2);
        memset(copy + i, ' ', code_length(copy + i));
    }
    return (struct text){copy, text.len};
}

static bool is_numbered(struct text word, const char *prefix, uint64_t *number)
{
    return text_starts(word, prefix) && text_to_u64(text_from(word, strlen(prefix)), number) &&
           *number <= LIMIT_ID;
}

static bool is_header(struct text line)
{
    struct text first = text_of("");
    uint64_t number;

    text_word(&line, &first);
    if (!is_numbered(first, "GPU", &number) && !is_numbered(first, "NIC", &number))
        return false;
    return text_contains(line, "Affinity");
}

static bool recognises(const struct document *document)
{
    SCOPED_ARENA struct arena arena = {0};
    struct text rest = {document->text.at, LESSER(document->text.len, TELLING_BYTES)}, line;

    for (size_t i = 0; i < TELLING_LINES && text_line(&rest, &line); i++)
        if (text_contains(line, "Affinity"))
            return is_header(without_codes(&arena, line));
    return false;
}

/* Leaves rest at the next header, or empty. */
static struct text take_to_header(struct text *rest)
{
    const struct text all = *rest;
    struct text ahead = *rest, line;

    while (text_line(&ahead, &line)) {
        if (is_header(line)) {
            *rest = text_from(all, (size_t)(line.at - all.at));
            return text_between(all.at, line.at);
        }
    }
    rest->len = 0;
    return all;
}

/* Older drivers head a NIC's column with its name. */
static bool read_header(struct matrix *matrix, struct error *err)
{
    struct text line = text_of(""), word;
    uint32_t nics = 0;

    text_line(&matrix->rest, &line);
    while (text_word(&line, &word) && !text_is(word, "CPU")) {
        struct device device = {.label = word};
        uint64_t id;

        if (matrix->devices.len == LIMIT_WIRED_DEVICES)
            return INVALID_AT(err, offset_of(matrix, word),
                              "more than the limit of %d GPUs and NICs", LIMIT_WIRED_DEVICES);
        device.is_gpu = is_numbered(word, "GPU", &id);
        if (!device.is_gpu && !is_numbered(word, "NIC", &id)) {
            device.rdma = word;
            id = nics++;
        }
        device.id = (uint32_t)id;
        PUSH(matrix->devices, device);
    }
    matrix->affinity_count = 1;
    while (text_word(&line, &word) && matrix->affinity_count < AFFINITIES)
        matrix->affinity_count += text_is(word, "NUMA");
    return true;
}

/* The type of the edge that a cell such as NV18 stands for, or NULL. */
static const char *link_of(struct text cell, uint64_t *count)
{
    *count = 0;
    if (text_is(cell, "XGMI"))
        return "xgmi";
    if (text_is(cell, "XELINK"))
        return "xelink";
    if (text_is(cell, "NV") || (is_numbered(cell, "NV", count) && *count && *count <= MOST_LINKS))
        return "nvlink";
    return NULL;
}

/* SOC is the oldest drivers' word. */
static enum pcie_way way_of(struct text cell)
{
    return text_is(cell, "SOC") ? WAY_SYS : pcie_way_named(cell);
}

static bool check_cell(const struct matrix *matrix, size_t row, size_t column, struct error *err)
{
    const struct device *from = &matrix->devices.at[row], *to = &matrix->devices.at[column];
    const struct text cell = from->cells[column];
    uint64_t count;

    if (row == column && !text_is(cell, "X"))
        return INVALID(err, "expected X where %.*s meets itself", SHOWN(from->label));
    if (row != column && !way_of(cell) && !link_of(cell, &count))
        return INVALID(err, "expected NV#, PIX, PXB, PHB, NODE or SYS, not \"%.*s\"", SHOWN(cell));
    if (column < row && !text_equal(cell, to->cells[row]))
        return INVALID(err, "%.*s to %.*s is %.*s, but %.*s the other way", SHOWN(from->label),
                       SHOWN(to->label), SHOWN(cell), SHOWN(to->cells[row]));
    return true;
}

/* Where the driver knows no CPUs it leaves their cell blank, and maybe the domain's as well. */
static bool read_affinities(const struct matrix *matrix, struct device *gpu, struct text tail,
                            struct error *err)
{
    struct text words[AFFINITIES + 1];
    size_t count = 0;
    uint64_t domain;

    while (count < COUNT_OF(words) && text_word(&tail, &words[count]))
        count++;
    if (count > matrix->affinity_count)
        return INVALID(err, "the row of %.*s has more cells than the header", SHOWN(gpu->label));
    const size_t blank = matrix->affinity_count - count;
    const bool is_open = !matrix->rest.len && lacks_line_end(matrix->text);
    const bool has_cpus = count && !text_is(words[0], "N/A") && !text_to_u64(words[0], &domain);

    if (blank && (has_cpus || is_open))
        return INVALID(err, "the row of %.*s is cut off", SHOWN(gpu->label));
    for (size_t i = 0; i < count; i++) {
        SCOPED struct ranges ids = {0};

        if (!text_is(words[i], "N/A") && !ranges_parse(words[i], LIMIT_WIRED_CPU, &ids, err))
            return error_place(err, offset_of(matrix, words[i]));
        gpu->affinities[blank + i] = idset_take(matrix->store, &ids);
    }
    return true;
}

static bool read_row(struct matrix *matrix, struct arena *arena, size_t row, struct error *err)
{
    struct device *device = &matrix->devices.at[row];
    struct text *cells = arena_take(arena, matrix->devices.len * sizeof *cells);
    struct text line, label;

    do {
        if (!text_line(&matrix->rest, &line))
            return INVALID_AT(err, matrix->text.len, "cut off before the row of %.*s",
                              SHOWN(device->label));
    } while (!text_word(&line, &label));
    const size_t start = offset_of(matrix, label);

    if (!text_equal(label, device->label))
        return INVALID_AT(err, start, "expected the row of %.*s", SHOWN(device->label));
    device->cells = cells;
    for (size_t column = 0; column < matrix->devices.len; column++) {
        if (!text_word(&line, &cells[column]))
            return INVALID_AT(err, start, "the row of %.*s is cut off", SHOWN(label));
        if (!check_cell(matrix, row, column, err))
            return error_place(err, offset_of(matrix, cells[column]));
    }
    if (device->is_gpu && !read_affinities(matrix, device, line, err))
        return error_place(err, start);
    return true;
}

/* People paste a matrix without its legends, but half of one is a text that was cut off. */
static bool read_legend(struct matrix *matrix, struct error *err)
{
    const struct text legend = take_to_header(&matrix->rest);
    struct text rest = legend, line, label, name;

    while (text_line(&rest, &line)) {
        if (!text_word(&line, &label) || !text_ends(label, ":") || !text_word(&line, &name))
            continue;
        label.len--;
        VECTOR_EACH (struct device, device, matrix->devices)
            if (!device->is_gpu && text_equal(device->label, label))
                device->rdma = name;
    }
    if (!text_contains(legend, "NIC Legend"))
        return true;
    VECTOR_EACH (const struct device, device, matrix->devices)
        if (!device->is_gpu && !device->rdma.len)
            return INVALID_AT(err, offset_of(matrix, legend) + legend.len,
                              "the NIC Legend is cut off before %.*s", SHOWN(device->label));
    return true;
}

static bool is_in_one_domain(const struct device *device)
{
    return idset_count(device->affinities[NUMA_AFFINITY]) == 1;
}

/* A NUMA domain, or else a group for CPUs that are no other home's, or else the root. */
static uint32_t make_home(const struct matrix *matrix, struct shape_draft *draft,
                          const struct device *gpu, const struct idset *taken)
{
    struct store *store = matrix->store;
    const struct idset *cpus = gpu->affinities[CPU_AFFINITY];
    const size_t key = is_in_one_domain(gpu) ? NUMA_AFFINITY : CPU_AFFINITY;

    VECTOR_EACH (const struct device, other, matrix->devices)
        if (other->home && gpu->affinities[key] && other->affinities[key] == gpu->affinities[key])
            return other->home;
    if (is_in_one_domain(gpu))
        return wiring_add_domain(store, draft, (uint32_t)idset_first(gpu->affinities[key]));
    if (!cpus || idset_combine(store, SET_INTERSECT, cpus, taken))
        return 0;
    return draft_add(draft, 0, atom_of(store, "group"), NO_ID, NULL);
}

static void place_gpus(struct matrix *matrix, struct shape_draft *draft)
{
    const struct idset *taken = NULL;

    /* Those of one domain choose first, so that a GPU that is near everything takes no CPUs. */
    for (int turn = 0; turn < 2; turn++) {
        VECTOR_EACH (struct device, gpu, matrix->devices) {
            if (!gpu->is_gpu || is_in_one_domain(gpu) != (turn == 0))
                continue;
            gpu->home = make_home(matrix, draft, gpu, taken);
            wiring_add_cpus(matrix->store, draft, gpu->home, gpu->affinities[CPU_AFFINITY], &taken);
        }
    }
}

/* A NIC has no affinity, and is in the domain of the GPU that it is nearest to. */
static void place_nic(const struct matrix *matrix, struct device *nic)
{
    enum pcie_way nearest = WAY_SYS;

    for (size_t i = 0; i < matrix->devices.len; i++) {
        const enum pcie_way way = way_of(nic->cells[i]);

        if (matrix->devices.at[i].is_gpu && way && way < nearest) {
            nearest = way;
            nic->home = matrix->devices.at[i].home;
        }
    }
}

static void add_device(struct store *store, struct shape_draft *draft, struct device *device)
{
    SCOPED struct attr_list attrs = {0};
    SCOPED struct buffer ids = {0};

    for (size_t i = 0; i < AFFINITIES; i++) {
        ids.len = 0;
        put_idset(&ids, device->affinities[i]);
        if (ids.len)
            attr_add(store, &attrs, affinity_keys[i], as_string(store, buffer_text(&ids)));
    }
    if (device->rdma.len)
        attr_add(store, &attrs, "rdma", as_string(store, device->rdma));
    device->index = draft_add(draft, device->home, atom_of(store, device->is_gpu ? "gpu" : "nic"),
                              device->id, attrs_take(store, &attrs));
}

static const struct shape *build(struct matrix *matrix, struct error *err)
{
    struct store *store = matrix->store;
    struct shape_draft draft = draft_of_wiring(store);

    place_gpus(matrix, &draft);
    for (size_t row = 0; row < matrix->devices.len; row++) {
        struct device *device = &matrix->devices.at[row];

        if (!device->is_gpu)
            place_nic(matrix, device);
        add_device(store, &draft, device);
        for (size_t column = 0; column < row; column++) {
            const uint32_t other = matrix->devices.at[column].index;
            uint64_t count;
            const char *link = link_of(device->cells[column], &count);

            if (link)
                draft_add_link(store, &draft, other, device->index, link, count);
            else
                draft_add_way(store, &draft, other, device->index, way_of(device->cells[column]));
        }
    }
    return shape_build(store, &draft, err);
}

static const struct shape *read_matrix(struct matrix *matrix, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};

    matrix->devices.len = 0;
    if (!read_header(matrix, err))
        return NULL;
    for (size_t row = 0; row < matrix->devices.len; row++)
        if (!read_row(matrix, &arena, row, err))
            return NULL;
    return read_legend(matrix, err) ? build(matrix, err) : NULL;
}

static bool read_topo(struct reading *reading, const struct document *document, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};
    const struct text text = without_codes(&arena, document->text);
    SCOPED struct matrix matrix = {.store = reading->store, .text = text, .rest = text};

    if (strlen(text.at) < text.len)
        return INVALID_AT(err, strlen(text.at), "a NUL byte is no part of a matrix");
    take_to_header(&matrix.rest);
    if (!matrix.rest.len)
        return INVALID_AT(err, 0, "expected the output of nvidia-smi topo -m");
    for (uint32_t rank = 0; matrix.rest.len; rank++) {
        const size_t start = offset_of(&matrix, matrix.rest);
        const struct shape *shape = read_matrix(&matrix, err);

        if (!shape || !wiring_add_set(reading, document, shape, rank, err))
            return error_place(err, start);
    }
    if (text_contains(text, "NIC Legend"))
        document_warn_if_open(document, err);
    return true;
}

const struct format format_nvidia_topo = {
    .name = "nvidia-topo",
    .summary = "nvidia-smi topo -m: how a node's GPUs and NICs are joined",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .read = read_topo,
};
