#include "formats/sys_sage/sys_sage.h"

static bool recognises(const struct document *document)
{
    return xml_root_is(document->text, "sys-sage");
}

const struct format format_sys_sage = {
    .name = "sys-sage",
    .summary = "sys-sage's XML",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .read = sage_read,
    .write = sage_write,
    .loses = "slots, what is not held, and which units of a pool are held",
};
