/* The lines of the accounting log of PBS Pro, OpenPBS and Torque. */
#include "formats/line_check.h"
#include "formats/pbs/attempts.h"
#include "formats/pbs/colours.h"

static bool recognises(const struct document *document)
{
    struct text rest = document->text, line;
    struct pbs_record record;

    while (text_line(&rest, &line))
        if (text_trim(line).len && !text_starts(line, "#"))
            return pbs_record_split(text_trim(line), &record);
    return false;
}

static bool read_record(struct pbs_attempts *attempts, struct job_reading *reading,
                        struct text line, struct error *err)
{
    struct pbs_record record;

    if (!pbs_check_plain(line, err))
        return false;
    if (!pbs_record_split(line, &record))
        return INVALID(
            err, "\"%.*s\" is not \"MM/DD/YYYY HH:MM:SS;type;id;...\"; mend or remove the line",
            SHOWN(line));
    /* Reservations, licences, provisioning, changed requests and a phase's usage. */
    if (is_one_of(record.type, "UYBFKkLPpau"))
        return true;
    if (!is_one_of(record.type, "QSERDAMzrcseCT"))
        return INVALID(err,
                       "the record type \"%c\" is not known, and may change what a job held; "
                       "remove such lines if it does not",
                       record.type);
    if (!record.id.len)
        return INVALID(err, "this record has no job id; mend or remove the line");
    return pbs_attempts_add(attempts, reading, &record, line, err);
}

/* The server ends every line, and late in an E record come the end and the exit status. */
static bool check_end(const struct document *document, struct error *err)
{
    const struct text text = document->text;
    const char *feed = memrchr(text.at, '\n', text.len);
    const struct text line = feed ? text_between(feed + 1, text.at + text.len) : text;
    struct pbs_record record;

    if (!pbs_record_split(text_trim(line), &record))
        return true;
    const bool ran = text_contains(record.message, " exec_host=");

    if (record.type == 'E' &&
        (!text_contains(record.message, "xit_status=") || text_ends(line, "=")) &&
        (ran || !text_contains(record.message, " end="))) {
        error_set(err, ERROR_UNKNOWN, "the file is cut off in this record; remove the line");
        return error_place(err, (size_t)(line.at - text.at));
    }
    document_warn_if_open(document, err);
    return true;
}

static bool read_lines(void *state, struct job_reading *reading, const struct document *document,
                       struct error *err)
{
    if (!check_end(document, err))
        return false;
    for (struct text rest = document->text, line; text_line(&rest, &line);) {
        line = text_trim(line);
        const size_t offset = (size_t)(line.at - document->text.at);

        if (!job_line_check(line, err))
            return error_place(err, offset);
        if (!line.len || line.at[0] == '#')
            continue;
        if (!read_record(state, reading, line, err))
            return !reading->refused && error_place(err, offset);
    }
    return true;
}

const struct format format_pbs_log = {
    .name = "pbs-log",
    .summary = "PBS and Torque accounting logs",
    .input = INPUT_LINES,
    .has_free_text = true,
    .recognises = recognises,
    .jobs = &(const struct job_format){.reader_size = sizeof(struct pbs_attempts),
                                       .read = read_lines,
                                       .finish = pbs_attempts_finish,
                                       .release = pbs_attempts_release},
};
