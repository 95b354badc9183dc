#include "daemon/math/hmm/decoder.h"

#include <math.h>

#include "daemon/math/hmm/evidence.h"
#include "daemon/math/hmm/trellis.h"

enum {
    // Forcing a decision walks the whole lag, so it settles this fraction of it at once.
    FORCED_FRACTION = 8,
    // Back pointers that an idle decoder may hold beyond twice what it needs.
    SPARE_POINTERS = 256,
    // Past this lag, following the roots forward costs less than walking back after each symbol.
    LONG_LAG = 16,
};

struct decoder {
    struct trellis trellis;
    uint64_t position;
    uint32_t max_lag;
    // While the paths stay apart: the first undecided state of each one, as of `rooted` symbols.
    uint32_t rooted;
    state_rows roots;
    double scores[];
};

struct decoder *decoder_new(uint32_t states, uint32_t max_lag)
{
    uint32_t stride = hmm_stride(states);
    struct decoder *decoder = mem_new(1, sizeof *decoder + stride * sizeof(double));
    decoder->trellis = (struct trellis){states, stride, .scores = decoder->scores};
    decoder->max_lag = max_lag;
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    ARRAY_FREE(decoder->trellis.back);
    ARRAY_FREE(decoder->roots);
    free(decoder);
}

// Room for all that is undecided.
static hmm_state *room_in(state_array *states, const struct trellis *trellis)
{
    ARRAY_RESERVE(*states, trellis->lag);
    return states->items + states->count;
}

static void roots_begin(struct decoder *decoder)
{
    decoder->roots.count = 0;
    for (size_t i = 0; i < decoder->trellis.states; i++)
        ARRAY_PUSH(decoder->roots, (hmm_state)i);
    decoder->rooted = 1;
}

// Whether two paths differ from their first undecided state on, so that none is certain.
static bool roots_differ(struct decoder *decoder)
{
    const struct trellis *trellis = &decoder->trellis;
    hmm_state *roots = decoder->roots.items, before[KERNEL_MAX_STRIDE];
    for (; decoder->rooted < trellis->lag; decoder->rooted++) {
        const hmm_state *back = trellis->back.items + (size_t)decoder->rooted * trellis->stride;
        memcpy(before, roots, trellis->states * sizeof *roots);
        for (size_t i = 0; i < trellis->states; i++)
            roots[i] = before[back[i]];
    }
    hmm_state best = roots[row_best(trellis->scores, trellis->states)];
    for (size_t i = 0; i < trellis->states; i++)
        if (trellis->scores[i] > -INFINITY && roots[i] != best)
            return true;
    return false;
}

static void give_certain(struct decoder *decoder, struct decoded *out)
{
    struct trellis *trellis = &decoder->trellis;
    if (decoder->rooted && roots_differ(decoder))
        return;
    size_t count = trellis_settle(trellis, room_in(&out->states, trellis));
    out->states.count += count;
    decoder->rooted = 0;
    if (count == 0 && trellis->lag > LONG_LAG)
        roots_begin(decoder);
}

static void give_all(struct decoder *decoder, struct decoded *out)
{
    decoder_tentative(decoder, &out->states);
    decoder->trellis.lag = decoder->trellis.back.count = decoder->rooted = 0;
}

static void give_due(struct decoder *decoder, struct decoded *out)
{
    struct trellis *trellis = &decoder->trellis;
    give_certain(decoder, out);
    if (trellis->lag <= decoder->max_lag)
        return;
    size_t count = 1 + decoder->max_lag / FORCED_FRACTION;
    trellis_force(trellis, count, room_in(&out->states, trellis));
    out->states.count += count;
    out->forced += count;
    decoder->rooted = 0;
    give_certain(decoder, out);
}

// Takes in a symbol that no path reaches.
static void decoder_recover(struct decoder *decoder, const struct hmm *hmm, struct evidence one,
                            struct decoded *out)
{
    HMM_ROW(logs);
    evidence_log_row(hmm, one, 0, logs);
    ARRAY_PUSH(out->impossible, decoder->position);
    if (logs[row_best(logs, hmm->states)] == -INFINITY) {
        for (size_t i = 0; i < hmm->stride; i++)
            logs[i] = i < hmm->states ? 0 : -INFINITY;
        if (trellis_advance(&decoder->trellis, hmm, (struct evidence){logs, 1, NULL, 1, NULL}))
            return;
    }
    give_all(decoder, out);
    trellis_restart(&decoder->trellis, logs);
}

static void release_spare(state_rows *back)
{
    if (back->capacity <= 2 * back->count + SPARE_POINTERS)
        return;
    back->capacity = back->count + SPARE_POINTERS / 2;
    back->items = mem_resize(back->items, back->capacity, sizeof *back->items);
}

void decoder_push(struct decoder *decoder, const struct hmm *hmm, struct evidence evidence,
                  struct decoded *out)
{
    struct trellis *trellis = &decoder->trellis;
    double *memory;
    struct evidence logs = evidence_logs(hmm, evidence, &memory);
    for (size_t t = 0, run = SIZE_MAX; t < logs.length;) {
        // It stops wherever a decision might have to be forced, so cuts cannot move one.
        run = MIN(run, trellis_stretch(trellis));
        size_t count = MIN(logs.length - t, run);
        count = MIN(count, decoder->max_lag + 1 - trellis->lag);
        size_t taken = trellis_advance(trellis, hmm, evidence_slice(logs, hmm->stride, t, count));
        t += taken;
        decoder->position += taken;
        run = 2 * taken + 8; // a run that meets an impossible symbol is wasted
        if (taken < count) {
            decoder_recover(decoder, hmm, evidence_slice(evidence, hmm->stride, t++, 1), out);
            decoder->position++;
        }
        give_due(decoder, out);
    }
    free(memory);
    release_spare(&trellis->back);
}

void decoder_end(struct decoder *decoder, const struct hmm *hmm, struct decoded *out)
{
    if (hmm && decoder->trellis.length > 0 && !trellis_end(&decoder->trellis, hmm))
        ARRAY_PUSH(out->impossible, decoder->position - 1);
    give_all(decoder, out);
    decoder->trellis.length = 0;
    release_spare(&decoder->trellis.back);
}

void decoder_tentative(const struct decoder *decoder, state_array *states)
{
    if (decoder->trellis.lag == 0)
        return;
    trellis_trace(&decoder->trellis, room_in(states, &decoder->trellis));
    states->count += decoder->trellis.lag;
}

uint64_t decoder_position(const struct decoder *decoder)
{
    return decoder->position;
}

size_t decoder_bytes(const struct decoder *decoder)
{
    return sizeof *decoder + decoder->trellis.stride * sizeof(double) +
           ARRAY_BYTES(decoder->trellis.back) + ARRAY_BYTES(decoder->roots);
}

void decoder_save(const struct decoder *decoder, struct writer *writer)
{
    const struct trellis *trellis = &decoder->trellis;
    write_uint(writer, decoder->position);
    write_uint(writer, trellis->length);
    if (trellis->length == 0)
        return;
    write_doubles(writer, trellis->scores, trellis->states);
    write_uint(writer, trellis->lag);
    for (size_t t = 0; t < trellis->lag; t++)
        for (size_t i = 0; i < trellis->states; i++)
            write_uint(writer, trellis->back.items[t * trellis->stride + i]);
}

static void load_paths(struct trellis *trellis, struct reader *reader, uint32_t max_lag)
{
    read_doubles(reader, trellis->scores, trellis->states);
    for (size_t i = trellis->states; i < trellis->stride; i++)
        trellis->scores[i] = -INFINITY;
    double top = trellis->scores[row_best(trellis->scores, trellis->states)];
    size_t lag = read_count(reader, trellis->states);
    if (!reader_require(reader, isfinite(top) && lag <= max_lag && lag <= trellis->length))
        return;
    trellis->lag = lag;
    ARRAY_EXTEND(trellis->back, lag * trellis->stride);
    for (size_t t = 0; t < lag; t++)
        for (size_t i = 0; i < trellis->states; i++)
            trellis->back.items[t * trellis->stride + i] =
                (hmm_state)read_below(reader, trellis->states);
}

struct decoder *decoder_load(struct reader *reader, uint32_t states, uint32_t max_lag)
{
    struct decoder *decoder = decoder_new(states, max_lag);
    decoder->position = read_uint(reader);
    decoder->trellis.length = read_uint(reader);
    if (decoder->trellis.length > 0)
        load_paths(&decoder->trellis, reader, max_lag);
    if (!reader_require(reader, decoder->trellis.length <= decoder->position &&
                                    decoder->position <= INT64_MAX))
        decoder->trellis.length = decoder->trellis.lag = decoder->trellis.back.count = 0;
    return decoder;
}
