#include "formats/format.h"
#include "hardware/discover.h"
#include "io/xml.h"

static bool recognises(const struct document *document)
{
    return xml_root_is(document->text, "topology");
}

static bool read_hwloc(struct reading *reading, const struct document *document, struct error *err)
{
    return reading_add(reading,
                       discover(reading->store, &(struct discovery){.xml = document}, err));
}

const struct format format_hwloc = {
    .name = "hwloc",
    .summary = "hwloc's XML, for one node",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .read = read_hwloc,
};
