/* sys-sage's components and relations, and the types of ours that they are. */
#include "formats/sys_sage/sys_sage.h"

#define FIELD(name, kind)                                                                          \
    {                                                                                              \
        name, name, kind                                                                           \
    }
#define COMPONENT_FIELDS                                                                           \
    FIELD("count", SAGE_INTEGER),                                                                  \
    {                                                                                              \
        0                                                                                          \
    }
#define RELATION_FIELDS                                                                            \
    {"id", SAGE_ID, SAGE_INTEGER},                                                                 \
    {                                                                                              \
        0                                                                                          \
    }

static const struct sage_field plain[] = {COMPONENT_FIELDS};
static const struct sage_field storage[] = {FIELD("size", SAGE_AMOUNT), COMPONENT_FIELDS};
static const struct sage_field memory[] = {FIELD("size", SAGE_AMOUNT),
                                           FIELD("is_volatile", SAGE_INTEGER), COMPONENT_FIELDS};
static const struct sage_field numa[] = {FIELD("size", SAGE_AMOUNT),
                                         FIELD("subdivision_type", SAGE_INTEGER), COMPONENT_FIELDS};
static const struct sage_field subdivision[] = {FIELD("subdivision_type", SAGE_INTEGER),
                                                COMPONENT_FIELDS};
static const struct sage_field cache[] = {FIELD("cache_type", SAGE_STRING),
                                          {"cache_size", "size", SAGE_AMOUNT},
                                          {"cache_associativity_ways", "ways", SAGE_AMOUNT},
                                          {"cache_line_size", "line_size", SAGE_AMOUNT},
                                          COMPONENT_FIELDS};
static const struct sage_field chip[] = {{"type", "chip_type", SAGE_INTEGER},
                                         FIELD("vendor", SAGE_STRING),
                                         FIELD("model", SAGE_STRING),
                                         COMPONENT_FIELDS};
static const struct sage_field backend[] = {FIELD("num_qubits", SAGE_INTEGER), COMPONENT_FIELDS};
static const struct sage_field site[] = {FIELD("num_qubits", SAGE_INTEGER),
                                         FIELD("nRows", SAGE_INTEGER),
                                         FIELD("nColumns", SAGE_INTEGER),
                                         FIELD("nAods", SAGE_INTEGER),
                                         FIELD("nAodIntermediateLevels", SAGE_INTEGER),
                                         FIELD("nAodCoordinates", SAGE_INTEGER),
                                         FIELD("interQubitDistance", SAGE_REAL),
                                         FIELD("interactionRadius", SAGE_REAL),
                                         FIELD("blockingFactor", SAGE_REAL),
                                         COMPONENT_FIELDS};
static const struct sage_field qubit[] = {FIELD("q1_fidelity", SAGE_REAL),
                                          FIELD("t1", SAGE_REAL),
                                          FIELD("t2", SAGE_REAL),
                                          FIELD("readout_fidelity", SAGE_REAL),
                                          FIELD("readout_length", SAGE_REAL),
                                          FIELD("frequency", SAGE_REAL),
                                          FIELD("calibration_time", SAGE_STRING),
                                          COMPONENT_FIELDS};

static const struct sage_field relation[] = {RELATION_FIELDS};
static const struct sage_field coupling[] = {FIELD("fidelity", SAGE_REAL), RELATION_FIELDS};
static const struct sage_field path[] = {{"DataPathType", "path_type", SAGE_INTEGER},
                                         {"bw", "bandwidth", SAGE_MEASURE},
                                         FIELD("latency", SAGE_MEASURE),
                                         RELATION_FIELDS};
static const struct sage_field gate[] = {FIELD("gate_size", SAGE_INTEGER),
                                         {"name", "gate_name", SAGE_STRING},
                                         FIELD("gate_length", SAGE_INTEGER),
                                         FIELD("gate_type", SAGE_INTEGER),
                                         FIELD("fidelity", SAGE_REAL),
                                         FIELD("unitary", SAGE_STRING),
                                         RELATION_FIELDS};

/* Reading takes the first row with the element and code, else the first with the element.
 * Writing takes the first row with the type. */
static const struct sage_class components[] = {
    {"component", "GenericComponent", NULL, plain, NULL},
    {"topology", "Topology", "sys-sage Topology", plain, NULL},
    {"node", "Node", "Node", plain, NULL},
    {"chip", "Chip", "Chip", chip, "1"},
    {"socket", "Chip", "socket", chip, "3"},
    {"socket", "Chip", "socket", chip, "2"},
    {"gpu", "Chip", "GPU", chip, "4"},
    {"group", "Subdivision", "Subdivision", subdivision, "1"},
    {"sm", "Subdivision", "Subdivision", subdivision, "2"},
    {"die", "Subdivision", NULL, subdivision, "1"},
    {"tile", "Subdivision", NULL, subdivision, "1"},
    {"numa", "NUMA", "Numa", numa, NULL},
    {"cache", "Cache", "Cache", cache, NULL},
    {"l1d", "Cache", "Cache", cache, "1"},
    {"l1", "Cache", "Cache", cache, "1"},
    {"l2", "Cache", "Cache", cache, "2"},
    {"l3", "Cache", "Cache", cache, "3"},
    {"l4", "Cache", "Cache", cache, "4"},
    {"l5", "Cache", "Cache", cache, "5"},
    {"l1d", "Cache", "Cache", cache, "L1"},
    {"l1d", "Cache", "Cache", cache, "L1d"},
    {"l2", "Cache", "Cache", cache, "L2"},
    {"l3", "Cache", "Cache", cache, "L3"},
    {"l1i", "Cache", "Cache", cache, "L1i"},
    {"l2i", "Cache", "Cache", cache, "L2i"},
    {"l3i", "Cache", "Cache", cache, "L3i"},
    {"scalar_l1", "Cache", "Cache", cache, "Scalar_L1"},
    {"constant_l1", "Cache", "Cache", cache, "Constant_L1"},
    {"constant_l1_5", "Cache", "Cache", cache, "Constant_L1.5"},
    {"read_only", "Cache", "Cache", cache, "ReadOnly"},
    {"texture", "Cache", "Cache", cache, "Texture"},
    {"core", "Core", "Core", plain, NULL},
    {"pu", "HW_Thread", "HW_thread", plain, NULL},
    {"memory", "Memory", "Memory", memory, NULL},
    {"memory_domain", "Memory", "Memory", memory, NULL},
    {"disk", "Storage", "Storage", storage, NULL},
    {"qpu", "QuantumBackend", "QuantumBackend", backend, NULL},
    {"atom_site", "AtomSite", "AtomSite", site, NULL},
    {"qubit", "Qubit", "Qubit", qubit, NULL},
    {0},
};

static const struct sage_class relations[] = {
    {"relation", "Relation", NULL, relation, NULL},
    {"datapath", "DataPath", NULL, path, "0"},
    {"logical", "DataPath", NULL, path, "1"},
    {"physical", "DataPath", NULL, path, "2"},
    {"transfer", "DataPath", NULL, path, "3"},
    {"l3cat", "DataPath", NULL, path, "4"},
    {"mig", "DataPath", NULL, path, "5"},
    {"c2c", "DataPath", NULL, path, "6"},
    {"nvlink", "DataPath", NULL, path, "2"},
    {"xgmi", "DataPath", NULL, path, "2"},
    {"xelink", "DataPath", NULL, path, "2"},
    {"access", "DataPath", NULL, path, "3"},
    {"gate", "QuantumGate", NULL, gate, NULL},
    {"coupling", "CouplingMap", NULL, coupling, NULL},
    {0},
};

static const struct sage_class *by_type(const struct sage_class *class, const char *type)
{
    while (class->type && !string_is(class->type, type))
        class ++;
    return class->type ? class : NULL;
}

static const struct sage_class *by_element(const struct sage_class *class, const char *element,
                                           const char *code)
{
    const struct sage_class *first = NULL;

    for (; class->type; class ++) {
        if (!string_is(class->element, element))
            continue;
        if (code && class->code && text_is_nocase(text_of(code), class->code))
            return class;
        first = first ? first : class;
    }
    return first;
}

const struct sage_class *sage_component_class(const char *type)
{
    const char *dot = strrchr(type, '.');
    const struct sage_class *class = by_type(components, dot ? dot + 1 : type);

    return class && !(dot && string_is(class->type, "node")) ? class : components;
}

const struct sage_class *sage_relation_class(const char *type, size_t ends)
{
    const struct sage_class *class = by_type(relations, type);

    if (class && (ends == 2 || class->fields != path))
        return class;
    return by_type(relations, ends == 2 ? "datapath" : "relation");
}

bool sage_is_resource(const struct sage_class *class)
{
    return by_element(components, class->element, NULL) &&
           !text_among(text_of(class->element), "Topology Node");
}

const struct sage_class *sage_component_named(const char *element, const char *code)
{
    if (string_is(element, "None"))
        return components;
    return by_element(components, string_is(element, "HW_thread") ? "HW_Thread" : element, code);
}

const struct sage_class *sage_relation_named(const char *element, const char *code)
{
    return by_element(relations, string_is(element, "datapath") ? "DataPath" : element, code);
}

const char *sage_type(struct store *store, const struct sage_class *class, bool in_gpu,
                      bool has_children)
{
    SCOPED struct buffer type = {0};

    if (in_gpu)
        put_format(&type, "gpu.%s", class->fields == cache ? "cache" : class->type);
    else if (class->fields == memory && has_children)
        put_string(&type, "memory_domain"); /* only a leaf can be a pool */
    else
        put_string(&type, class->type);
    return atom(store, buffer_text(&type));
}

bool sage_is_domain(const char *type)
{
    return string_is(type, "numa") || string_is(type, "memory_domain");
}
