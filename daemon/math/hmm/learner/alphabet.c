#include "daemon/math/hmm/learner/alphabet.h"

void alphabet_note(struct alphabet *alphabet, symbol_id id)
{
    if (alphabet_has_twice(alphabet, id))
        return;
    ARRAY_EXTEND(alphabet->occurrences, (size_t)id + 1);
    if (alphabet->occurrences.items[id]++) {
        alphabet->seen_once--;
    } else {
        alphabet->known++;
        alphabet->seen_once++;
    }
}

// Good and Turing's estimate, kept clear of 0 and of 1.
double alphabet_novelty(const struct alphabet *alphabet, uint64_t evidence)
{
    if (!alphabet->known)
        return 1;
    double new = alphabet->seen_once + 0.5;
    return new / (new + (double)MAX(evidence, alphabet->known));
}

static void note_times(struct alphabet *alphabet, symbol_id id, uint32_t times)
{
    while (id != SYMBOL_UNKNOWN && times--)
        alphabet_note(alphabet, id);
}

void alphabet_renumber(struct alphabet *alphabet, struct symbol_map map)
{
    struct alphabet renumbered = {0};
    for (symbol_id id = 0; id < alphabet->occurrences.count; id++)
        note_times(&renumbered, symbol_mapped(map, id), alphabet->occurrences.items[id]);
    ARRAY_FREE(alphabet->occurrences);
    *alphabet = renumbered;
}

void alphabet_save(const struct alphabet *alphabet, struct writer *writer)
{
    write_uint(writer, alphabet->occurrences.count);
    ARRAY_EACH (times, alphabet->occurrences)
        write_uint(writer, *times);
}

void alphabet_load(struct alphabet *alphabet, struct reader *reader, uint32_t symbol_limit)
{
    uint32_t count = read_below(reader, (uint64_t)symbol_limit + 1);
    for (symbol_id id = 0; id < count && !reader->failed; id++)
        note_times(alphabet, id, read_below(reader, 3));
}
