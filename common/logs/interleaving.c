#include "common/logs/interleaving.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// A line that goes back to an earlier process adds RETURN_EVIDENCE, and any other takes 1 away. So
// evidence builds up only where more than one line in nine does.
enum { RETURN_EVIDENCE = 8, ENOUGH_EVIDENCE = 64, MOST_PROGRAMS = 4096 };

void interleaving_free(struct interleaving *interleaving)
{
    vocab_free(interleaving->owners);
    ARRAY_FREE(interleaving->programs);
}

static struct process_history *history_of(struct interleaving *interleaving, uint32_t owner,
                                          bool add)
{
    uint16_t *hint = &interleaving->hints[owner % COUNT_OF(interleaving->hints)];
    if (*hint < interleaving->programs.count && interleaving->programs.items[*hint].owner == owner)
        return &interleaving->programs.items[*hint];
    if (!interleaving->owners)
        interleaving->owners = vocab_new();
    struct span key = {(const char *)&owner, sizeof owner};
    symbol_id at = vocab_find(interleaving->owners, key);
    if (at == SYMBOL_UNKNOWN && add && interleaving->programs.count < MOST_PROGRAMS) {
        at = vocab_add(interleaving->owners, key);
        ARRAY_PUSH(interleaving->programs, (struct process_history){.owner = owner});
    }
    *hint = (uint16_t)at;
    return at == SYMBOL_UNKNOWN ? NULL : &interleaving->programs.items[at];
}

// Moves the process to the front, and returns whether it was further back.
static bool returns_to(uint32_t *recent, uint32_t process)
{
    if (recent[0] == process)
        return false;
    size_t at = 1;
    while (at < RECENT_PROCESSES - 1 && recent[at] != process)
        at++;
    bool found = recent[at] == process;
    memmove(recent + 1, recent, at * sizeof *recent);
    recent[0] = process;
    return found;
}

bool interleaving_note(struct interleaving *interleaving, uint32_t owner, struct span process,
                       bool learn)
{
    struct process_history *history = history_of(interleaving, owner, learn);
    if (!history)
        return false;
    if (learn && history->evidence < ENOUGH_EVIDENCE) {
        if (returns_to(history->recent, (uint32_t)XXH3_64bits(process.data, process.size)))
            history->evidence += RETURN_EVIDENCE;
        else
            history->evidence -= history->evidence > 0;
    }
    return history->evidence >= ENOUGH_EVIDENCE;
}

void interleaving_merge(struct interleaving *into, const struct interleaving *from)
{
    ARRAY_EACH (theirs, from->programs) {
        struct process_history *ours = history_of(into, theirs->owner, true);
        if (ours)
            ours->evidence = MAX(ours->evidence, theirs->evidence);
    }
}

size_t interleaving_bytes(const struct interleaving *interleaving)
{
    return (interleaving->owners ? vocab_bytes(interleaving->owners) : 0) +
           ARRAY_BYTES(interleaving->programs);
}

void interleaving_save(const struct interleaving *interleaving, struct writer *writer)
{
    write_uint(writer, interleaving->programs.count);
    ARRAY_EACH (history, interleaving->programs) {
        write_uint(writer, history->owner);
        write_uint(writer, history->evidence);
        for (size_t i = 0; i < RECENT_PROCESSES; i++)
            write_uint(writer, history->recent[i]);
    }
}

void interleaving_load(struct interleaving *interleaving, struct reader *reader)
{
    for (uint32_t left = read_below(reader, MOST_PROGRAMS + 1); left && !reader->failed; left--) {
        struct process_history *history =
            history_of(interleaving, read_below(reader, 1ull << 32), true);
        history->evidence = read_below(reader, ENOUGH_EVIDENCE + RETURN_EVIDENCE);
        for (size_t i = 0; i < RECENT_PROCESSES; i++)
            history->recent[i] = read_below(reader, 1ull << 32);
    }
}
