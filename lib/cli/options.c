#include "cli/options.h"

#include "io/document.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { HELP_COLUMN = 27 };

struct arguments {
    struct cli *cli;
    const struct option_list *options;
    char **next, **end;
};

bool cli_misuse(const struct cli *cli, struct error *err, const char *format, ...)
{
    char message[sizeof err->message / 2];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return FAIL(err, "%s; see %s --help", message, cli->command->name);
}

bool cli_number(const char *option, const char *text, uint64_t least, uint64_t most,
                uint64_t *number, struct error *err)
{
    return !text || (text_to_u64(text_of(text), number) && *number >= least && *number <= most) ||
           FAIL(err, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", option,
                least, most, text);
}

bool cli_seconds(const char *option, const char *text, double *seconds, struct error *err)
{
    long double number;

    if (!text)
        return true;
    if (!text_to_real(text_of(text), &number) || number < 0 || number > 1e9L)
        return FAIL(err, "%s takes a number of seconds, not \"%s\"", option, text);
    *seconds = (double)number;
    return true;
}

static const struct option_spec *find(const struct option_list *options, char letter,
                                      struct text name)
{
    for (const struct option_spec *option = options->at; option < options->at + options->len;
         option++)
        if (letter ? option->letter == letter : text_is(name, option->name))
            return option;
    return NULL;
}

static bool apply(struct arguments *a, const struct option_spec *option, const char *attached,
                  struct error *err)
{
    const char *value = attached;

    if (option->flag) {
        *option->flag = true;
        return !attached || cli_misuse(a->cli, err, "--%s takes no argument", option->name);
    }
    if (!value && option->argument[0] == '[')
        value = "";
    else if (!value && a->next == a->end)
        return cli_misuse(a->cli, err, "--%s needs %s", option->name, option->argument);
    else if (!value)
        value = *a->next++;
    if (option->list)
        PUSH(*option->list, value);
    else if (*option->value && !string_is(*option->value, value))
        return cli_misuse(a->cli, err, "--%s is given twice", option->name);
    else
        *option->value = value;
    return true;
}

static bool parse_long(struct arguments *a, const char *word, struct error *err)
{
    struct text name = {word, strcspn(word, "=")};
    const struct option_spec *option = find(a->options, 0, name);

    if (!option)
        return cli_misuse(a->cli, err, "unknown option --%.*s", SHOWN(name));
    return apply(a, option, word[name.len] ? word + name.len + 1 : NULL, err);
}

static bool parse_letters(struct arguments *a, const char *letters, struct error *err)
{
    for (; *letters; letters++) {
        const struct option_spec *option = find(a->options, *letters, text_of(""));

        if (!option)
            return cli_misuse(a->cli, err, "unknown option -%c", *letters);
        if (!option->flag)
            return apply(a, option, letters[1] ? letters + 1 : NULL, err);
        *option->flag = true;
    }
    return true;
}

/* Whether the word can only be options: letters of flags, and at most a last one with a value. */
static bool spells_options(const struct option_list *options, const char *letters)
{
    for (size_t i = 0; letters[1] && letters[i]; i++) {
        const struct option_spec *option = find(options, letters[i], text_of(""));

        if (!option || (!option->flag && letters[i + 1]))
            return false;
    }
    return true;
}

bool options_parse(struct cli *cli, const struct option_list *options, int argc, char **argv,
                   struct error *err)
{
    struct arguments a = {cli, options, argv + (argc > 0), argv + argc};

    while (a.next < a.end) {
        const char *word = *a.next++;

        if (string_is(word, "--"))
            break;
        if (word[0] != '-' || !word[1] ||
            (word[1] != '-' && cli->command->traits & DASH_OPERANDS &&
             !spells_options(options, word + 1)))
            PUSH(cli->operands, word);
        else if (!(word[1] == '-' ? parse_long(&a, word + 2, err)
                                  : parse_letters(&a, word + 1, err)))
            return false;
    }
    cli->operands_before_dashes = cli->operands.len;
    while (a.next < a.end)
        PUSH(cli->operands, *a.next++);
    return true;
}

void put_usage(struct buffer *out, const struct command *command)
{
    struct text line;

    for (struct text rest = text_of(command->usage); text_line(&rest, &line);)
        put_format(out, "%s %s %.*s\n", line.at == command->usage ? "Usage:" : "      ",
                   command->name, (int)line.len, line.at);
}

void put_help(struct buffer *out, const struct command *command, const struct option_list *options)
{
    struct text line;

    put_usage(out, command);
    put_format(out, "\n%s\n\nOptions:\n", command->summary);
    for (const struct option_spec *option = options->at; option < options->at + options->len;
         option++) {
        size_t start = out->len;

        if (option->letter)
            put_format(out, "  -%c, --%s", option->letter, option->name);
        else
            put_format(out, "      --%s", option->name);
        if (option->argument)
            put_format(out, "%s%s", option->argument[0] == '[' ? "" : " ", option->argument);
        put_format(out, "  %*s%s\n", (int)(HELP_COLUMN - LESSER(out->len - start, HELP_COLUMN)), "",
                   option->help);
    }
    put_string(out, "\nExamples:\n");
    for (struct text rest = text_of(command->examples); text_line(&rest, &line);)
        put_format(out, "  %.*s\n", (int)line.len, line.at);
    put_format(out,
               "\nExit status: 0 done, or yes; 1 the answer is no; 2 could not tell.\nSee %s(1) "
               "and rsets(7).\n",
               command->name);
}
