#include "daemon/engine/alert_codec.h"

#include <stdio.h>
#include <time.h>

// In RFC 3339, to the second.
static void pack_time(struct packer *packer, int64_t milliseconds, int offset)
{
    time_t seconds = milliseconds / 1000 + (time_t)offset * 60;
    struct tm fields = {0};
    gmtime_r(&seconds, &fields);
    char text[64];
    size_t size = strftime(text, sizeof text, "%FT%T", &fields);
    snprintf(text + size, sizeof text - size, "%c%02d:%02d", offset < 0 ? '-' : '+',
             abs(offset) / 60, abs(offset) % 60);
    pack_string(packer, text);
}

static void pack_name(struct symbol_name name, struct map *map)
{
    pack_symbol(map_key(map, "symbol"), name.symbol);
    if (name.template.size)
        pack_symbol(map_key(map, "template"), name.template);
}

static void pack_expected(const struct expected *expected, struct packer *packer)
{
    struct map map = map_begin(packer);
    pack_name(expected->name, &map);
    pack_real(map_key(&map, "p"), expected->p);
    if (!expected->counted)
        return;
    pack_uint(map_key(&map, "count"), expected->usual);
    pack_uint(map_key(&map, "found"), expected->found);
}

void alert_pack(const struct alert *alert, struct packer *packer)
{
    struct map map = map_begin(packer);
    pack_uint(map_key(&map, "line"), alert->line);
    pack_symbol(map_key(&map, "text"), alert->text);
    pack_string(map_key(&map, "reason"), alert->reason);
    pack_string(map_key(&map, "severity"), alert->severity == SEVERITY_HIGH ? "high" : "low");
    pack_time(map_key(&map, "time"), alert->time, alert->offset);
    pack_symbol(map_key(&map, "summary"), alert->summary);
    pack_real(map_key(&map, "bits"), alert->bits);
    pack_array(map_key(&map, "expected"), alert->expected_count);
    for (size_t i = 0; i < alert->expected_count; i++)
        pack_expected(&alert->expected[i], packer);
    if (alert->name.symbol.size)
        pack_name(alert->name, &map);
    if (alert->sequence.size)
        pack_symbol(map_key(&map, "sequence"), alert->sequence);
    pack_uint(map_key(&map, "repeats"), alert->repeats);
    pack_uint(map_key(&map, "number"), alert->number);
    if (alert->resolves)
        pack_uint(map_key(&map, "resolves"), alert->resolves);
}
