#include "io/foreign.h"

bool check_not_foreign(struct text head, struct error *err)
{
#define MAGIC_OF(bytes)                                                                            \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }
    static const struct {
        struct text magic;
        const char *advice;
    } kinds[] = {
        {MAGIC_OF("\x1f\x8b"),
         "compressed twice, or with a rare kind of gzip; pipe it in from zcat"},
        {MAGIC_OF("\x1f\x9d"), "compressed with compress; pipe it in from zcat"},
        {MAGIC_OF("\xfd\x37zXZ"), "compressed with xz; pipe it in from xzcat"},
        {MAGIC_OF("\x04\x22\x4d\x18"), "compressed with lz4; pipe it in from lz4cat"},
        {MAGIC_OF("7z\xbc\xaf"), "a 7z archive; unpack it"},
        {MAGIC_OF("PK\x03\x04"),
         "a zip archive or a spreadsheet (xlsx, ods); unpack it, or save it as CSV"},
        {MAGIC_OF("\xd0\xcf\x11\xe0"), "a spreadsheet (xls); save it as CSV"},
        {MAGIC_OF("PAR1\x15"), "a Parquet table; export it as CSV"},
        {MAGIC_OF("SQLite format 3\0"), "an SQLite database; export a table of it as CSV"},
        {MAGIC_OF("{\\rtf"), "rich text (RTF); save it as plain text"},
    };
#undef MAGIC_OF
    enum { TAR_MAGIC_AT = 257 };

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal((struct text){head.at, LESSER(head.len, kinds[i].magic.len)},
                       kinds[i].magic))
            return FAIL(err, "this is %s", kinds[i].advice);
    /* The block size comes between. */
    if (head.len > 4 && text_starts(head, "BZh") && text_starts(text_from(head, 4), "1AY&SY"))
        return FAIL(err, "this is compressed with bzip2; pipe it in from bzcat");
    if (head.len > TAR_MAGIC_AT && !head.at[TAR_MAGIC_AT - 1] &&
        text_starts(text_from(head, TAR_MAGIC_AT), "ustar"))
        return FAIL(err, "this is a tar archive; unpack it");
    return true;
}
