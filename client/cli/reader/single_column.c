#include "client/cli/reader/single_column.h"

#include <unictype.h>
#include <unistr.h>

#include "common/text/charset.h"

// A stream cannot be seen to its end, so this many lines are taken as proof.
enum { IDLE_LINES = 3, BUSY_LINES = 10000, MOST_BYTES = 1 << 20 };

enum column_verdict column_judge(struct span text, bool ended, bool idle)
{
    size_t lines = 0, on_line = 0;
    bool in_symbol = false;
    text = text_skip_mark(text);
    for (size_t at = 0; at < text.size;) {
        ucs4_t character;
        at += (size_t)u8_mbtouc(&character, (const uint8_t *)text.data + at, text.size - at);
        bool starts = !in_symbol && !uc_is_property_white_space(character);
        in_symbol = !uc_is_property_white_space(character);
        if (starts && on_line++)
            return COLUMN_NO;
        if (character == '\0' || (character == 0xfffd && at < text.size))
            return COLUMN_NO; // the tokenizer has better advice
        lines += starts;
        if (character == '\n' || character == '\r')
            on_line = 0;
    }
    bool all_seen = ended || text.size >= MOST_BYTES;
    if (lines >= (all_seen ? 2 : (idle ? IDLE_LINES : BUSY_LINES)))
        return COLUMN_YES;
    return all_seen ? COLUMN_NO : COLUMN_PERHAPS;
}

bool column_refuse(const char *file, struct status *status)
{
    return FAIL(status, BAD_REQUEST,
                "%s has one symbol on each line, and a line end closes a sequence, so there is no "
                "order in it. Use --tokens lines to read the lines as one sequence, --tokens "
                "numbers if they are measurements, or --tokens symbols to keep them apart. Under a "
                "header, name the column with --symbol-field or --value-field",
                file);
}
