#include "daemon/server/sizes.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>
#include <uv.h>

#include "common/base/mem.h"

bool size_parse(const char *text, size_t *size, struct status *status)
{
    static const char units[] = "KMGT";
    char *end;
    double bytes = strtod(text, &end);
    end += *end == ' ';
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end += strcasecmp(end + 1, "iB") == 0 ? 3 : 1;
    }
    if ((*end && strcasecmp(end, "B") != 0) || !(bytes >= 0x1p20 && bytes <= (double)PTRDIFF_MAX))
        return FAIL(status, BAD_REQUEST,
                    "max-memory must be a size of at least 1M, such as 512M or 4G, not %s", text);
    *size = (size_t)bytes;
    return true;
}

// The rest of the file's first line that starts with `prefix`; empty if there is none.
static void read_line(const char *path, const char *prefix, char text[PATH_MAX])
{
    char line[PATH_MAX];
    FILE *file = fopen(path, "re");
    text[0] = '\0';
    if (!file)
        return;
    while (!text[0] && fgets(line, sizeof line, file))
        if (span_starts_with(span_of(line), span_of(prefix)))
            snprintf(text, PATH_MAX, "%.*s", (int)(strcspn(line, "\n") - strlen(prefix)),
                     line + strlen(prefix));
    fclose(file);
}

// 0 means no limit.
static uint64_t tighter(uint64_t limit, uint64_t other)
{
    return other ? MIN(limit, other) : limit;
}

// Before version 1.45, libuv knows only the first version of control groups.
size_t memory_available(void)
{
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    char group[PATH_MAX], path[2 * PATH_MAX], text[PATH_MAX];
    read_line("/proc/self/cgroup", "0::", group);
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        read_line(path, "", text);
        limit = tighter(limit, strtoull(text, NULL, 10));
    }
    return (size_t)MIN(tighter(limit, uv_get_constrained_memory()), SIZE_MAX);
}
