// Making, replacing, renumbering and storing a learner.
#include "common/base/bounds.h"
#include "daemon/math/hmm/learner/adoption.h"
#include "daemon/math/hmm/learner/learner_state.h"

struct learner *learner_new(uint32_t states, uint64_t seed)
{
    struct learner *learner = NEW(struct learner);
    learner->states = states;
    learner->emitter.ops = &symbol_emitter;
    selection_init(&learner->selection, states, seed);
    return learner;
}

void learner_use_numbers(struct learner *learner, const struct family *family)
{
    learner->emitter = (struct emitter){&number_emitter, .family = family};
}

void learner_free(struct learner *learner)
{
    if (!learner)
        return;
    learner_drop_answer(learner);
    selection_release(&learner->selection);
    history_purge(&learner->history);
    ARRAY_FREE(learner->alphabet.occurrences);
    ARRAY_FREE(learner->emitter.resolutions);
    free(learner);
}

static bool is_emitted(const struct hmm_table *table, symbol_id k)
{
    for (uint32_t i = 0; i < table->chain->states; i++)
        if (table->emission[(size_t)k * table->chain->stride + i] > 0)
            return true;
    return false;
}

void learner_adopt(struct learner *learner, const struct hmm_table *table, struct symbol_map map,
                   uint64_t evidence, const double *shares)
{
    for (symbol_id k = 0; k < table->symbols; k++)
        if (symbol_mapped(map, k) != SYMBOL_UNKNOWN && is_emitted(table, k))
            while (!alphabet_has_twice(&learner->alphabet, map.to[k]))
                alphabet_note(&learner->alphabet, map.to[k]);
    selection_promote(&learner->selection,
                      candidate_from_table(&learner->emitter, table, map, evidence, shares));
    learner->evidence = evidence;
    learner->has_end = table->chain->end != NULL;
    learner_drop_answer(learner);
    learner_purge(learner);
    learner->history.width = table->width;
}

void learner_renumber(struct learner *learner, struct symbol_map map)
{
    learner_drop_answer(learner);
    alphabet_renumber(&learner->alphabet, map);
    history_renumber(&learner->history, map);
    selection_renumber(&learner->selection, map);
}

void learner_purge(struct learner *learner)
{
    history_purge(&learner->history);
}

size_t learner_bytes(const struct learner *learner)
{
    const struct answer *answer = learner->answer;
    size_t bytes = sizeof *learner + ARRAY_BYTES(learner->alphabet.occurrences) +
                   ARRAY_BYTES(learner->history.entries) + ARRAY_BYTES(learner->history.numbers) +
                   ARRAY_BYTES(learner->emitter.resolutions) + selection_bytes(&learner->selection);
    if (answer)
        bytes += hmm_bytes(answer->chain) + (answer->table ? hmm_table_bytes(answer->table) : 0);
    return bytes;
}

// A leader and a rival, each with two sets of sums whose arrays may be half as long again.
size_t learner_growth(const struct learner *learner, size_t new_symbols)
{
    size_t symbols = learner->alphabet.occurrences.count + new_symbols + 4;
    size_t moves = (size_t)(learner->states + EXTRA_ROWS) * hmm_stride(learner->states);
    size_t sums = sizeof(struct candidate) + moves * sizeof(double) +
                  symbols * learner->states * sizeof(float) * 3 / 2;
    size_t most = 4 * sums + 2 * symbols + history_max_bytes(0);
    return most - MIN(most, selection_bytes(&learner->selection));
}

size_t learner_numbers_growth(const struct learner *learner, size_t numbers)
{
    uint32_t width = emitter_width(&learner->emitter);
    width = width ? width : (uint32_t)MIN(numbers, MAX_WIDTH);
    size_t held = ARRAY_BYTES(learner->history.numbers);
    return MIN(held + 4 * numbers * sizeof(double), history_max_bytes(width)) +
           6 * sizeof(struct moment) * learner->states * width;
}

// Those of the leader and of any rival. Returns how many.
static size_t list_sums(const struct selection *selection, struct sums **all)
{
    struct candidate *candidates[] = {selection->leader, selection->trial.rival};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(candidates) && candidates[i]; i++) {
        all[count++] = &candidates[i]->recent;
        all[count++] = &candidates[i]->lasting;
    }
    return count;
}

static void save_numbers(const struct learner *learner, struct writer *writer)
{
    struct sums *all[4];
    write_uint(writer, emitter_width(&learner->emitter));
    ARRAY_EACH (resolution, learner->emitter.resolutions)
        resolution_save(*resolution, writer);
    numbers_save(learner->history.numbers, writer);
    for (size_t i = 0, count = list_sums(&learner->selection, all); i < count; i++)
        sums_save_moments(all[i], writer);
}

void learner_load_numbers(struct learner *learner, const struct family *family,
                          struct reader *reader)
{
    struct sums *all[4];
    struct history *history = &learner->history;
    learner_use_numbers(learner, family);
    history->width = read_below(reader, MAX_WIDTH + 1);
    reader_require(reader, history->width || !history->entries.count);
    for (uint32_t d = 0; d < history->width; d++)
        ARRAY_PUSH(learner->emitter.resolutions, resolution_load(reader));
    numbers_load(&history->numbers, history->entries.count * history->width, reader);
    for (size_t i = 0, count = list_sums(&learner->selection, all); i < count; i++)
        sums_load_moments(all[i], reader, history->width);
}

void learner_save(const struct learner *learner, struct writer *writer)
{
    write_uint(writer, learner->has_end);
    write_uint(writer, learner->evidence);
    write_uint(writer, learner->backlog);
    write_double(writer, learner->credit);
    alphabet_save(&learner->alphabet, writer);
    history_save(&learner->history, writer);
    selection_save(&learner->selection, writer);
    if (learner->emitter.family)
        save_numbers(learner, writer);
}

struct learner *learner_load(struct reader *reader, uint32_t states, uint32_t symbol_limit)
{
    struct learner *learner = NEW(struct learner);
    learner->states = states;
    learner->emitter.ops = &symbol_emitter;
    learner->has_end = read_bool(reader);
    learner->evidence = read_uint(reader);
    learner->backlog = read_uint(reader);
    learner->credit = read_double(reader);
    reader_require(reader, learner->credit <= 0);
    alphabet_load(&learner->alphabet, reader, symbol_limit);
    history_load(&learner->history, reader, symbol_limit);
    selection_load(&learner->selection, reader, states, symbol_limit);
    return learner;
}
