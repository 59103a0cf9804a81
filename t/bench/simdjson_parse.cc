/* The benchmark's peer: loads each file, parses each line into a tree, and does nothing else.
 * One parser serves all lines, so that its memory is touched once, as simdjson advises. */
#include <simdjson.h>

#include <algorithm>
#include <string_view>

int main(int argc, char **argv)
{
    simdjson::dom::parser parser;

    for (int i = 1; i < argc; i++) {
        const simdjson::padded_string file = simdjson::padded_string::load(argv[i]);

        for (std::string_view rest = file; !rest.empty();) {
            const size_t len = std::min(rest.find('\n'), rest.size() - 1) + 1;

            if (parser.parse(rest.data(), len, false).error())
                return 1;
            rest.remove_prefix(len);
        }
    }
    return 0;
}
