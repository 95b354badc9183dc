// Input that a request brings to be looked at as a whole, and not learned.
#pragma once

#include "daemon/engine/arrays.h"
#include "daemon/engine/ops/handlers.h"
#include "daemon/model/predictor/predictor.h"

// Its other members start zeroed.
struct reading {
    const msgpack_object *array; // of symbols; or NULL, for `text`
    struct span text;
    struct array_rules rules;
    bool by_key;        // a log's sequences are kept apart, rather than read as one
    byte_array *prefix; // as `source_read` takes it

    struct corpus corpus;
    struct array_cache cache;
    const struct source_ops *source;
    void *input;
    task_step_fn *after_cutting;
};

// Whether the request has at most one of `symbols`, `values` and `text`, or with `required` exactly
// one. From here on, its `symbols` stand for its `values` too.
bool check_input(struct task *task, bool required);
// For one of the request's arrays, of the model's symbols or values.
struct array_rules task_rules(const struct task *task, const char *field, bool missing);
// From the request's `symbols` or `text`.
struct reading reading_of_input(const struct task *task, bool missing);
// From its `context`, which may be absent.
struct reading reading_of_context(const struct task *task, bool missing);
// Sets aside the memory for some arrays' rows of numbers, each of which may come as one nil.
bool task_reserve_rows(struct task *task, const msgpack_object *arrays, size_t count);
// Fills the corpus, and goes on with `next`. The reading must be the first member of the job.
enum task_state reading_then(struct task *task, task_step_fn *next);
// The same, and the corpus's `ends` are then those of the request's `lengths`, or of one sequence.
enum task_state reading_sequences_then(struct task *task, task_step_fn *next);
void reading_free(struct reading *reading);
// Adds to the reply their sum as `log_prob`, and under `lengths` each of them.
void pack_log_probs(struct task *task, double_array log_probs);

// The predictor that the request names, or the model's default.
const struct predictor *task_predictor(const struct task *task);
// Whether it is no model of numbers.
bool check_has_symbols(struct task *task);
// Whether it is a model of symbols, or has learned the numbers that it would predict or draw.
bool check_can_draw(struct task *task);
// Whether the model has what the predictor needs.
bool check_predictor(struct task *task, const struct predictor *predictor);
// What ranking `k` symbols may cost, with the tables and indexes that the model builds for it.
double task_query_work(const struct task *task, const struct predictor *predictor, size_t k);
// Sets aside the memory for that, and for the reply.
bool task_reserve_query(struct task *task, const struct predictor *predictor, size_t k);
// Sets aside the memory for `hidden_copy`.
bool task_reserve_hmm_copy(struct task *task);
// What it costs to find the symbols of a corpus in the model, with their emissions.
double task_lookup_work(const struct task *task, const struct corpus *corpus);
// The same, and to follow it with the HMM.
double task_context_work(const struct task *task, const struct corpus *corpus);
// By the request or by the model.
bool task_skips_unknown(const struct task *task);
// At the start of a sequence.
struct conditioning task_conditioning(const struct task *task, const struct predictor *predictor);
