#include "daemon/math/hmm/learner/track.h"

#include "daemon/math/hmm/learner/history.h"

struct track *track_new(void)
{
    return NEW(struct track);
}

void track_free(struct track *track)
{
    if (!track)
        return;
    ARRAY_FREE(track->held);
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
    return sizeof *track + ARRAY_BYTES(track->held);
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
