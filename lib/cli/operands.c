#include "cli/operands.h"

#include <sys/stat.h>

bool cli_refuse_file(const struct cli *cli, const char *word, const char *what, struct error *err)
{
    struct stat status;

    return !word || !strpbrk(word, "./") || strpbrk(word, "=<>") || stat(word, &status) != 0 ||
           cli_misuse(cli, err, "expected %s, found the file %s", what, word);
}
