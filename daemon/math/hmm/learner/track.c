#include "daemon/math/hmm/learner/track.h"

#include "daemon/math/hmm/learner/history.h"
#include "daemon/math/hmm/moments.h"

struct track *track_new(void)
{
    return NEW(struct track);
}

void track_free(struct track *track)
{
    if (!track)
        return;
    ARRAY_FREE(track->held);
    ARRAY_FREE(track->numbers);
    free(track);
}

void track_renumber(struct track *track, struct symbol_map map)
{
    size_t kept = 0;
    ARRAY_EACH (id, track->held) {
        symbol_id renumbered = symbol_mapped(map, *id);
        if (renumbered != SYMBOL_UNKNOWN)
            track->held.items[kept++] = renumbered;
    }
    track->held.count = kept;
}

size_t track_bytes(const struct track *track)
{
    return sizeof *track + ARRAY_BYTES(track->held) + ARRAY_BYTES(track->numbers);
}

void track_save(const struct track *track, struct writer *writer)
{
    write_uint(writer, track->handed_up_to);
    write_uint(writer, track->held.count);
    ARRAY_EACH (id, track->held)
        write_uint(writer, *id);
}

struct track *track_load(struct reader *reader, uint32_t symbol_limit)
{
    struct track *track = track_new();
    track->handed_up_to = read_uint(reader);
    for (uint32_t left = read_below(reader, WINDOW + 1); left && !reader->failed; left--)
        ARRAY_PUSH(track->held, read_below(reader, symbol_limit));
    return track;
}

void track_save_numbers(const struct track *track, struct writer *writer)
{
    numbers_save(track->numbers, writer);
}

void track_load_numbers(struct track *track, struct reader *reader, uint32_t width)
{
    numbers_load(&track->numbers, track->held.count * width, reader);
}
