#include "formats/format.h"

const struct format format_sys_sage = {
    .name = "sys-sage",
    .summary = "sys-sage's XML",
    .input = INPUT_TEXT,
};
