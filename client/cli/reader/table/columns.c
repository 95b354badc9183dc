#include "client/cli/reader/table/columns.h"

#include <inttypes.h>
#include <unicase.h>

#include "client/cli/reader/lines.h"
#include "common/base/quote.h"

bool column_is_named(struct span name, const char *wanted)
{
    int order = 1;
    if (!wanted)
        return false;
    struct span a = text_trim(name), b = text_trim(span_of(wanted));
    u8_casecmp((const uint8_t *)a.data, a.size, (const uint8_t *)b.data, b.size, NULL, UNINORM_NFC,
               &order);
    return order == 0;
}

void column_list_add(byte_array *list, struct span name)
{
    enum { MOST_BYTES = 300 };
    if (!name.size || list->count > MOST_BYTES)
        return;
    bytes_printf(list, "%s%s", list->count ? ", " : "", quote(name).text);
    if (list->count > MOST_BYTES)
        bytes_printf(list, " ...");
}

bool column_refuse_missing(const char *wanted, const byte_array *list, uint64_t line,
                           struct status *status)
{
    return FAIL(status, BAD_REQUEST, "there is no column %s; line %" PRIu64 " has %.*s",
                quote(span_of(wanted)).text, line, SPAN_ARGS(bytes_span(list)));
}
