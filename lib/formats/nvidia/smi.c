/* nvidia-smi -q, -q -x and -L. A file is cut into the runs of nvidia-smi that it holds, and each
 * gives one set. Only a launcher's label names the host. */
#include "formats/nvidia/smi.h"

#include "base/map.h"
#include "base/pci.h"
#include "formats/nvidia/wiring.h"

#include <inttypes.h>

/* A date, a host's name or a command line may come first. */
enum { TELLING_LINES = 12 };

/* The bytes after a declaration within which the root element is named. */
enum { XML_PROLOGUE = 200 };

#define XML_END "</nvidia_smi_log>"
#define BAD_INFOROM "WARNING: infoROM is corrupted at gpu "

struct smi_reader {
    struct reading *reading;
    const struct document *document;
    struct map machines; /* from a GPU's UUID to the rank of a machine that has no label */
    uint32_t ranks;
};

/* Whether it says that nvidia-smi could show no GPU at all. */
static bool is_failure(struct text line)
{
    return text_starts(line, "NVIDIA-SMI has failed") ||
           text_starts(line, "NVIDIA-SMI couldn't find") ||
           text_starts(line, "Failed to initialize NVML") ||
           text_starts(line, "Unable to determine the number of GPUs") ||
           text_starts(line, "No devices were found") || text_is(line, "No devices found.");
}

/* The form of the capture that may start with this line; SMI_MESSAGES if none does. */
static enum smi_form form_at(struct text line, struct text rest)
{
    struct text head = line;
    uint64_t index;

    if (rest.len)
        head = text_between(line.at, rest.at + LESSER(rest.len, XML_PROLOGUE));
    if (text_starts(line, "==") && text_contains(line, "NVSMI LOG"))
        return SMI_TEXT;
    if (text_starts(line, "<") && xml_root_is(head, "nvidia_smi_log"))
        return SMI_XML;
    if (smi_is_listed_gpu(line, &index) && text_contains(line, " (UUID: "))
        return SMI_LIST;
    return SMI_MESSAGES;
}

static bool recognises(const struct document *document)
{
    struct text rest = document->text, line;

    for (size_t i = 0; i < TELLING_LINES && text_line(&rest, &line); i++) {
        line = text_trim(line);
        const enum smi_form form = form_at(line, rest);

        /* nvidia-smi nvlink starts as -L does. */
        if (form == SMI_LIST && text_line(&rest, &line))
            return !text_contains(line, "Link") && !text_contains(line, "link");
        if (form != SMI_MESSAGES || is_failure(line) || text_starts(line, NO_HANDLE))
            return true;
    }
    return false;
}

static bool starts_query(struct text rest)
{
    struct text line = text_of("");

    rest = text_trim(rest);
    text_line(&rest, &line);
    const enum smi_form form = form_at(line, rest);

    return form == SMI_TEXT || form == SMI_XML;
}

/* Takes the text of one capture from rest. What precedes the start of its form is part of it, since
 * nvidia-smi complains first. All that one host says of its GPUs may come late, on standard error.
 */
static struct text take_capture(struct text *rest, bool is_labelled, enum smi_form *form,
                                struct text *body)
{
    const struct text all = *rest;
    struct text ahead = *rest, line;
    uint64_t index = 0, next_index = 0;
    bool has_failed = false, has_root = false;

    *form = SMI_MESSAGES;
    *body = all;
    for (; text_line(&ahead, &line); *rest = ahead) {
        line = text_trim(line);
        const enum smi_form starts = form_at(line, ahead);
        const bool has_begun = *form != SMI_MESSAGES || has_failed;
        bool goes_on = starts == SMI_MESSAGES;

        if (starts == SMI_XML)
            goes_on = *form == SMI_XML && !has_root;
        if (starts == SMI_LIST && smi_is_listed_gpu(line, &index))
            goes_on = *form == SMI_LIST && index >= next_index;
        if (is_failure(line) && !is_labelled)
            goes_on = false;
        if (text_starts(line, NO_HANDLE) && !is_labelled)
            goes_on = !starts_query(ahead);
        if (has_begun && !goes_on)
            break;
        if (*form == SMI_MESSAGES && starts != SMI_MESSAGES) {
            *form = starts;
            if (starts != SMI_LIST)
                *body = text_between(line.at, all.at + all.len);
        }
        if (starts == SMI_LIST)
            next_index = index + 1;
        has_root |= text_contains(line, "<nvidia_smi_log");
        has_failed |= is_failure(line);
    }
    body->len -= rest->len;
    return (struct text){all.at, all.len - rest->len};
}

/* The word that is an address, as in "GPU0000:3B:00.0:" and "GPU6: 0000:C1:00.0:". */
static uint64_t address_in(struct text words)
{
    struct text word;
    uint64_t address;

    while (text_word(&words, &word)) {
        if (text_starts(word, "GPU"))
            word = text_from(word, strlen("GPU"));
        if (text_ends(word, ":"))
            word.len--;
        if (pci_parse(word, &address))
            return address;
    }
    return NO_ADDRESS;
}

/* -q -d prints only some sections, and so not the processes that end a whole record. */
static bool is_whole(const struct xml *record, struct text body)
{
    if (smi_find(record, "Processes|Compute Processes"))
        return true;
    return record->child && !smi_find(record, "Product Name") && ends_in_blank_line(body);
}

static bool add_records(struct smi_capture *capture, struct text body, struct error *err)
{
    XML_CHILDREN (record, capture->root) {
        struct smi_card card = {record, NO_ADDRESS, smi_value(record, "message")};

        if (capture->form == SMI_TEXT)
            card.address = address_in(text_of(record->name));
        else if (capture->form == SMI_XML && xml_attribute(record, "id"))
            card.address = address_in(text_of(xml_attribute(record, "id")));
        if (!string_is(record->name, "gpu") &&
            !(text_starts(text_of(record->name), "GPU ") && card.address != NO_ADDRESS))
            continue;
        if (capture->form == SMI_TEXT && !is_whole(record, body)) {
            error_set(err, ERROR_UNKNOWN, "cut off in the record of %s", record->name);
            return error_place(err, record->offset);
        }
        PUSH(capture->cards, card);
    }
    return true;
}

static bool parse(struct arena *arena, struct smi_capture *capture, struct text body,
                  struct error *err)
{
    const char *end = memmem(body.at, body.len, XML_END, strlen(XML_END));

    if (capture->form == SMI_MESSAGES)
        return true;
    if (capture->form == SMI_TEXT)
        capture->root = smi_parse_text(arena, body);
    else if (capture->form == SMI_LIST)
        capture->root = smi_parse_list(arena, body, err);
    else if (end)
        capture->root = xml_parse(arena, text_between(body.at, end + strlen(XML_END)), err);
    else if (text_contains(body, NO_HANDLE))
        return true;
    else
        return FAIL(err, "XML is cut off");
    return capture->root && add_records(capture, body, err);
}

/* places has the index of each card by its address. A GPU without one could be any. */
static void add_unopened(struct smi_capture *capture, struct map *places, struct text line)
{
    const uint64_t address = address_in(line);

    if (address == NO_ADDRESS) {
        capture->failure = line;
        return;
    }
    const size_t place = map_index(places, BYTES_OF(address), capture->cards.len);

    while (place >= capture->cards.len)
        PUSH(capture->cards, (struct smi_card){.address = address});
    capture->cards.at[place].message = line;
}

/* Notes what nvidia-smi says beside its records. */
static void add_messages(struct smi_capture *capture, struct text text)
{
    SCOPED_MAP struct map places = {0};
    struct text line;

    for (size_t i = 0; i < capture->cards.len; i++)
        map_index(&places, BYTES_OF(capture->cards.at[i].address), i);
    while (text_line(&text, &line)) {
        line = text_trim(line);
        if (is_failure(line)) {
            text_split(&line, '.', &capture->failure);
        } else if (text_starts(line, NO_HANDLE) && capture->form != SMI_LIST) {
            add_unopened(capture, &places, line);
        } else if (text_starts(line, BAD_INFOROM)) {
            const uint64_t address = address_in(line);
            const size_t place = map_find(&places, BYTES_OF(address));

            if (address != NO_ADDRESS && place < capture->cards.len)
                capture->cards.at[place].has_bad_inforom = true;
        }
    }
}

ORDER_BY(by_address, struct smi_card, address)

/* A GPU's heading is not indented, and what belongs to the GPU before it is. */
static bool stops_in_heading(struct text text)
{
    const char *feed = memrchr(text.at, '\n', text.len);

    return lacks_line_end(text) && feed && feed[1] == 'G';
}

/* Too few records are no sign of a lost GPU, which the count leaves out too. With -i there is one,
 * and an old driver stops at the first GPU that it cannot open. */
static bool check_count(const struct smi_reader *reader, struct smi_capture *capture,
                        struct text text, struct error *err)
{
    const size_t found = capture->cards.len;
    uint64_t attached = 0;
    const bool is_counted = smi_number(capture->root, "attached_gpus|Attached GPUs", &attached);

    if (capture->form == SMI_LIST || (is_counted && found && found >= attached))
        return true;
    capture->is_partial = true;
    if (text_contains(text, NO_HANDLE) || capture->failure.len)
        return true;
    if (capture->form == SMI_MESSAGES)
        return FAIL(err, "expected the output of nvidia-smi -q, -q -x or -L");
    if (is_counted && !attached) {
        capture->failure = text_of("No devices were found");
        return true;
    }
    if (!is_counted || !found)
        return FAIL(err, "cut off before the first GPU");
    if (capture->form == SMI_TEXT && (found > 1 || stops_in_heading(text)))
        return FAIL(err, "cut off after %zu of %" PRIu64 " GPUs", found, attached);
    error_warn(err, "%s: nvidia-smi shows %zu of %" PRIu64 " GPUs; the others are unknown",
               reader->document->label ? reader->document->label : reader->document->name, found,
               attached);
    return true;
}

/* Captures that share a GPU are of one machine. */
static uint32_t rank_of(struct smi_reader *reader, const struct smi_capture *capture)
{
    size_t rank = reader->ranks;

    VECTOR_EACH (const struct smi_card, card, capture->cards) {
        const char *uuid = smi_uuid(reader->reading->store, card->record);

        if (uuid)
            rank = map_index(&reader->machines, text_of(uuid), rank);
    }
    if (rank == reader->ranks)
        reader->ranks++;
    return (uint32_t)rank;
}

static bool add_set(struct smi_reader *reader, const struct smi_capture *capture, struct error *err)
{
    struct node node;

    if (!smi_node(reader->reading->store, capture, &node, err))
        return false;
    const uint32_t rank = reader->document->label ? 0 : rank_of(reader, capture);

    return reading_add_labelled(reader->reading, reader->document, node, rank, err);
}

static bool read_capture(struct smi_reader *reader, struct text *rest, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};
    struct smi_capture capture = {0};
    struct text body;
    const struct text text = take_capture(rest, reader->document->label, &capture.form, &body);
    bool ok = parse(&arena, &capture, body, err);

    if (ok) {
        add_messages(&capture, text);
        ok = check_count(reader, &capture, text, err);
    }
    if (ok && capture.form != SMI_LIST)
        SORT(capture.cards, by_address);
    if (ok)
        ok = add_set(reader, &capture, err);
    memory_release(&capture.cards);
    if (ok)
        return true;
    error_place(err, 0);
    err->offset += (size_t)(body.at - reader->document->text.at);
    return false;
}

static bool read_smi(struct reading *reading, const struct document *document, struct error *err)
{
    struct smi_reader reader = {.reading = reading, .document = document};
    struct text rest = document->text;
    bool ok;

    do
        ok = read_capture(&reader, &rest, err);
    while (ok && rest.len);
    map_free(&reader.machines);
    return ok;
}

const struct format format_nvidia_smi = {
    .name = "nvidia-smi",
    .summary = "nvidia-smi -q, -q -x or -L: a node's GPUs and their health",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .read = read_smi,
    .has_free_text = true,
};
