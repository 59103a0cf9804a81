/* Bytes to text. They are UTF-8, unless a byte order mark or the user declares another encoding. */
#ifndef RSETS_IO_ENCODING_H
#define RSETS_IO_ENCODING_H

#include "io/document.h"

/* The most bytes that encoding_of looks at. */
enum { ENCODING_HEAD = 11 };

/* Fails unless iconv knows the name. */
bool encoding_check(const char *name, struct error *err);

/* The encoding of a file that starts so, or NULL for UTF-8. declared is the user's, or NULL. *mark
 * is the length of the byte order mark. */
const char *encoding_of(struct text head, const char *declared, size_t *mark);

struct decoder;

struct decoder *decoder_create(const char *encoding, struct error *err);
void decoder_destroy(struct decoder *decoder);

/* Moves the whole characters of bytes to out, as UTF-8. What is no character becomes a byte that is
 * not UTF-8 either, so that document_mend finds it. */
void decoder_convert(struct decoder *decoder, struct buffer *bytes, struct buffer *out);

/* At the end: adds the letter that some encodings hold back, in case an accent follows. */
void decoder_finish(struct decoder *decoder, struct buffer *out);

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* If the document has bytes that are not UTF-8, makes it a copy in room with U+FFFD for each, and
 * notes the first. */
void document_mend(struct document *document, struct buffer *room);

/* Refuses a mended document, and names the place. False. */
bool document_refuse_mended(const struct document *document, struct error *err);

/* Fails if a value from a mended document, which is not free text, had such a byte. */
bool check_unmended(const char *key, struct text value, struct error *err);

#endif
