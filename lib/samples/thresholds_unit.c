#include "samples/thresholds_unit.h"

static const char *const spellings[UNIT_BASES] = {
    [UNIT_PERCENT] = "% percent Percent",
    [UNIT_BUSY] = "s/s",
    [UNIT_EVENTS] = "1/s /s packets/s Packets/s pkts/s requests/s ops/s events/s",
    [UNIT_BYTES] = "B byte bytes Byte Bytes",
    [UNIT_BANDWIDTH] = "B/s byte/s bytes/s Byte/s Bytes/s",
    [UNIT_FLOPS] = "F Flop FLOP flop",
    [UNIT_FLOP_RATE] = "F/s Flops/s Flop/s FLOP/s FLOPS/s flop/s flops/s FLOPS Flops flops",
    [UNIT_HERTZ] = "Hz hz Hertz",
    [UNIT_WATTS] = "W Watt Watts watt watts",
    [UNIT_JOULES] = "J Joule Joules joule joules",
    [UNIT_CELSIUS] = "degC °C C",
};

static enum unit_base base_of(struct text word)
{
    if (!word.len)
        return UNIT_NONE;
    for (enum unit_base base = UNIT_PERCENT; base < UNIT_BASES; base++)
        if (text_among(word, spellings[base]))
            return base;
    return UNIT_LABEL;
}

/* ClusterCockpit's prefixes are decimal, for bytes too. */
struct rule_unit rule_unit_parse(struct text spelling)
{
    static const char prefixes[] = "KMGTPE";
    const struct text word = text_trim(spelling);
    const struct rule_unit plain = {base_of(word), 1, word};

    if (plain.base != UNIT_LABEL || !is_one_of(word.at[0], "mkKMGTPE"))
        return plain;
    const bool binary = word.len > 1 && word.at[1] == 'i';
    struct rule_unit unit = {base_of(text_trim(text_from(word, binary ? 2 : 1))), 1, word};

    if (word.at[0] == 'm') {
        unit.prefix = 1e-3;
        return unit.base >= UNIT_HERTZ && !binary ? unit : plain;
    }
    for (const char *at = prefixes; *at; at++) {
        unit.prefix *= binary ? 1024 : 1000;
        if (*at == word.at[0] || word.at[0] == 'k')
            break;
    }
    return unit.base == UNIT_LABEL ? plain : unit;
}

/* The schema has no word for most counts, ratios and rates, so files give none, or their own. */
static bool same_kind(struct rule_unit a, struct rule_unit b)
{
    if (a.base == b.base)
        return a.base != UNIT_LABEL || text_equal(a.label, b.label);
    if (a.base >= UNIT_BYTES || b.base >= UNIT_BYTES)
        return false;
    return LESSER(a.base, b.base) <= UNIT_NONE || GREATER(a.base, b.base) == UNIT_BUSY;
}

double rule_unit_factor(struct rule_unit from, struct rule_unit to)
{
    return same_kind(from, to) ? from.prefix / to.prefix : 0;
}
